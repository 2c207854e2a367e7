// One card, and the rater's judgements on it so far.

const slot = (answer, criterion) => `${answer.position}:${criterion.name}`;

export class Card {
  skipped = false;
  step = 0;

  constructor(data) {
    this.update(data);
  }

  /** Take the server's word. An unchanged face is kept, since the buttons on the page point into it. */
  update(data) {
    const face = JSON.stringify(data.face) === JSON.stringify(this.face) ? this.face : data.face;
    Object.assign(this, data, { face });
    this.values = Object.fromEntries(data.ratings.map((r) => [`${r.answer}:${r.criterion}`, r.value]));
    this.lastSent = null; // the id of this window's last submission since then
  }

  get isWaiting() {
    return !this.rated && !this.skipped;
  }

  value(answer, criterion) {
    return this.values[slot(answer, criterion)];
  }

  set(answer, criterion, value) {
    this.values = { ...this.values, [slot(answer, criterion)]: value };
  }

  criteriaOf(answer) {
    return this.face.criteria.filter((criterion) => answer.criteria.includes(criterion.name));
  }

  /** Follow-ups are hidden until the gate is rated as other than a "no"; withheld ones always. */
  get answers() {
    const gate = this.face.answers.find((answer) => answer.value_of_no !== null);
    const shown = this.face.answers.filter((a) => !a.follows_up || a.text || a.criteria.length > 0);
    if (!gate) return shown;
    const said = this.value(gate, this.face.criteria[0]);
    const open = said !== undefined && said !== gate.value_of_no;
    return shown.filter((answer) => open || !answer.follows_up);
  }

  /** The judgements that each take one key. Markers are not among them. */
  get steps() {
    return this.answers.flatMap((answer) =>
      this.criteriaOf(answer).filter((c) => !c.marker).map((criterion) => ({ answer, criterion })),
    );
  }

  get current() {
    return this.steps[this.step];
  }

  /** The first step without a value, looking from `start` and then from the top; or -1. */
  openStep(start = 0) {
    const isOpen = ({ answer, criterion }) => this.value(answer, criterion) === undefined;
    const later = this.steps.findIndex((step, index) => index >= start && isOpen(step));
    return later >= 0 ? later : this.steps.findIndex(isOpen);
  }

  get isComplete() {
    return this.openStep() < 0;
  }

  judgements() {
    return this.answers.flatMap((answer) =>
      this.criteriaOf(answer).map((criterion) => ({
        answer: answer.position,
        criterion: criterion.name,
        value: this.value(answer, criterion) ?? criterion.levels[0].value,
      })),
    );
  }
}
