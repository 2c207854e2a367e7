"""The methods paragraphs, from what really happened. No sentence names a participant."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.metadata import version

from runs.models import Run
from runs.models.portal import ORDER
from runs.models.responses import NOT_OBTAINED
from runs.models.schemes import MAIN_SCALE
from scoring.models.results import GROUNDS
from scoring.report.methods.models import HeldRun, model_sentences, when
from scoring.results.blocks import fixed, lowered, span
from scoring.results.dataset import LANGUAGE, Dataset, SittingRecord
from scoring.results.descriptives import is_generation
from scoring.results.groups import default_factors, erasures, gaps, split_of
from scoring.results.snapshots import Account
from tomlab.core.text import counted
from tomlab.stats.apa import listed
from tomlab.stats.descriptives import describe
from tomlab.tables import parse_number

_MOST_CATEGORIES = 5
_USUAL_GENDER = re.compile(r"\w|(fe)?male|(wo)?man|another|other|non-?binary|diverse?", re.I)
_FEWEST_ALIKE = 3


def methods_paragraphs(dataset: Dataset, account: Account) -> list[str]:
    """On the responses, on their scoring, and on what was left out."""
    runs = list(_runs(dataset, account))
    responses = [
        *_materials(dataset, account.provenance),
        *model_sentences(runs),
        *_uploads(runs),
        *_participants(runs),
        *_unanswered(dataset),
    ]
    scoring = [*_rules(dataset), *account.scoring_sentences, *_unrated(dataset)]
    analysis = [
        *_exclusions(dataset),
        *gaps(split_of(dataset)),
        *erasures(dataset),
        *_labels(dataset),
        f"Statistics are from tomlab {version('tomlab')}; tests are two-sided, with α = .05.",
    ]
    return [" ".join(sentences) for sentences in (responses, scoring, analysis)]


def _materials(dataset: Dataset, provenance: str) -> Iterator[str]:
    stories = len({item.story for item in dataset.items.values()})
    since = " after exclusions" if dataset.exclusions else ""
    extent = f"{counted(stories, 'story,stories')} with {counted(len(dataset.items), 'question')}"
    is_bare = stories == len(dataset.items) and not dataset.tells_stories
    if is_bare:
        extent = counted(stories, "question")
    elif stories == len(dataset.items) > 1:
        extent = f"{stories:,} stories with one question each"
    if is_generation(dataset):
        extent = f"{counted(stories, 'pair')} of stories to write"
    yield f"The test “{dataset.name}” had {extent}{since}."
    given = [{dataset.items[reply.item].story for reply in s.replies} for s in dataset.sittings]
    if not dataset.modifications and (sizes := [n for n in map(len, given) if 0 < n < stories]):
        yield (
            f"In {counted(len(sizes), 'sitting')}, {span(min(sizes), max(sizes))} of the "
            f"{'questions' if is_bare else 'stories'} {'was' if max(sizes) == 1 else 'were'} "
            "given, and totals are over those."
        )
    if provenance := provenance.strip():
        yield f"Its provenance is given as “{provenance.rstrip('.')}.”"
    asked = defaultdict(set)
    for sitting in dataset.sittings:
        for reply in sitting.replies:
            asked[reply.item, sitting.language].add(reply.wording)
    if revised := {item for (item, _), wordings in asked.items() if len(wordings) > 1}:
        yield f"Answers to different revisions of {counted(len(revised), 'question')} were pooled."


def _runs(dataset: Dataset, account: Account) -> Iterator[HeldRun]:
    sittings = defaultdict(list)
    for sitting in filter(_took_place, dataset.all_sittings):
        sittings[sitting.run].append(sitting)
    return ((run, sittings[run.id]) for run in account.runs if sittings[run.id])


def _took_place(sitting: SittingRecord) -> bool:
    """A stopped run leaves sittings that were only planned. An upload may hold just a total."""
    obtained = any(reply.status not in NOT_OBTAINED for reply in sitting.replies)
    return obtained or not sitting.replies or sitting.method == Run.Method.UPLOAD


def _unanswered(dataset: Dataset) -> Iterator[str]:
    sittings = dataset.all_sittings
    answered = {sitting.source for sitting in sittings if _took_place(sitting)}
    for source, count in Counter(s.source for s in sittings if not _took_place(s)).items():
        noun = "further sitting" if source in answered else "sitting"
        yield f"Of {source}, {counted(count, noun)} brought no answer."


def _uploads(all_runs: list[HeldRun]) -> Iterator[str]:
    alike: dict[tuple[str, str], list[SittingRecord]] = defaultdict(list)
    for run, sittings in all_runs:
        if run.method == Run.Method.UPLOAD and sittings[0].kind != "people":
            factors = "".join(f"; {name} {level}" for name, level in sorted(run.factors.items()))
            alike[run.source, factors] += sittings
    described = [
        f"{source} ({counted(len(sittings), 'sitting')} in {_languages(sittings)}{factors})"
        for (source, factors), sittings in alike.items()
    ]
    if described:
        yield f"The answers of {listed(described)} were collected elsewhere and imported."


def _participants(all_runs: list[HeldRun]) -> Iterator[str]:
    sources = defaultdict(list)
    for run, sittings in all_runs:
        if sittings[0].kind == "people":
            sources[run.source, run.method == Run.Method.ONLINE].append((run, sittings))
    for (source, is_online), runs in sources.items():
        sittings = [sitting for _, of_run in runs for sitting in of_run]
        people = list({sitting.respondent: sitting for sitting in sittings}.values())
        about = "; ".join([*_ages(people), *_genders(people)])
        who = counted(len(people), "participant") + (f" ({about})" if about else "")
        how = f"online {when([run for run, _ in runs])}" if is_online else "outside tomlab"
        languages = _languages(sittings) if len(sittings) > len(people) else _one_each(sittings)
        yield f"In the group “{source}”, {who} took the test in {languages}, {how}."
        if is_online and (orders := {s.factors[ORDER] for s in sittings if ORDER in s.factors}):
            way = "a fixed order" if len(orders) == 1 else f"{len(orders)} different orders"
            yield f"They took it as part of a battery of tests, given in {way}."
        if is_online and (left := sum(s.factors.get("finished") == "no" for s in sittings)):
            yield f"Of these, {left:,} did not finish."
        if len(sittings) > len(people):
            had = counted(len(sittings), "sitting")
            yield f"They had {had}; those with the same id count as one person."
        elif not is_online and len({sitting.label for sitting in sittings}) < len(sittings):
            yield "Sittings with the same number were not joined, and count as different people."


def _stated(people: list[SittingRecord], *names: str) -> list[str]:
    stated = (pair for p in people for pair in (p.demographics | p.factors).items())
    return [level for name, level in stated if name.casefold() in names]


def _ages(people: list[SittingRecord]) -> Iterator[str]:
    ages = describe(map(parse_number, _stated(people, "age")))
    if ages.n > 2:
        whose = "age" if ages.n == len(people) else f"age of {ages.n:,}"
        spread = f"SD = {fixed(ages.sd, 1)}, range {span(ages.minimum, ages.maximum)}"
        yield f"{whose}: M = {fixed(ages.mean, 1)}, {spread}"


def _genders(people: list[SittingRecord]) -> Iterator[str]:
    """A file may hold what someone typed about themselves, which is counted but not quoted."""
    stated = Counter(_stated(people, "gender") or _stated(people, "sex"))
    counts: Counter[str] = Counter()
    for level, count in stated.items():
        is_category = count >= _FEWEST_ALIKE or _USUAL_GENDER.fullmatch(level)
        counts[level if is_category else "with another answer"] += count
    if counts and len(counts) <= _MOST_CATEGORIES and len(people) > 2:
        yield ", ".join(f"{count:,} {level}" for level, count in counts.most_common())


def _rules(dataset: Dataset) -> Iterator[str]:
    scale = dataset.scale(MAIN_SCALE)
    levels = ", ".join(f"{v.value} = {lowered(v.label)}" for v in dataset.criterion(scale).levels)
    yield f"Answers were scored under the scheme “{dataset.scheme.title}” ({levels})."
    if scale.reduce == "all right":
        yield "A story earned its point only if all of its answers were right."
    if scale.reduce == "first right":
        earned = [
            f"{points} at the {role} question"
            for role in dataset.scheme.roles
            if (points := dataset.scheme.chances_left(scale, role))
        ]
        yield f"A story's first right answer earned {listed(earned)}."
        if any(sitting.method != "upload" for sitting in dataset.sittings):
            yield (
                "tomlab asked every question whatever the earlier answers, so norms from "
                "face-to-face testing do not apply to the answers that it collected."
            )
    if scale.gate:
        yield f"A story scored 0 if its {scale.gate} question was answered wrongly."
        items = dataset.items.values()
        gated = {item.story for item in items if item.role == scale.gate}
        if free := {item.story for item in items if item.is_in(scale)} - gated:
            stories = counted(len(free), "story,stories")
            yield f"This did not apply to {stories} in which that question was absent or excluded."


def _unrated(dataset: Dataset) -> Iterator[str]:
    main = dataset.scheme.main_criterion
    replies = [reply for sitting in dataset.sittings for reply in sitting.replies]
    origins = Counter(reply.scores[main.name].origin.value for reply in replies)
    statuses = Counter(reply.status for reply in replies)
    if blank := origins["blank"]:
        yield f"Blank answers ({blank:,}) scored {main.values[0]} without a rater."
    if (skipped := origins["skipped"]) and (rule := dataset.scheme.skip):
        right = (
            f"right in {listed(rule.right_in)} stories and otherwise as " if rule.right_in else ""
        )
        yield f"Follow-up questions after a “no” ({skipped:,}) counted as {right}wrong."
    if unusual := [f"{statuses[s]:,} {s}" for s in ("truncated", "refused") if statuses[s]]:
        yield f"Among the responses were {listed(unusual)}."


def _exclusions(dataset: Dataset) -> Iterator[str]:
    for target, _ in dataset.exclusions:
        yield f"{target} was excluded{_why([dataset.grounds.get(target, '')])}."
    by_rule = Counter(sitting.rule for sitting in dataset.all_sittings)
    if rules := [f"{rule} ({by_rule[rule]:,})" for rule in dataset.rules]:
        yield f"Participants’ sittings were excluded by rule: {'; '.join(rules)}."
    left_out = defaultdict(list)
    for sitting in dataset.all_sittings:
        if sitting.excluded_for and not sitting.rule:
            left_out[sitting.source].append(sitting.ground)
    for source, grounds in left_out.items():
        verb = "was" if len(grounds) == 1 else "were"
        yield f"Of {source}, {counted(len(grounds), 'sitting')} {verb} excluded{_why(grounds)}."
    if dataset.drop_failed_controls:
        yield "A story was left out for a sitting that failed one of its control questions."
    elif not (dataset.exclusions or left_out or rules):
        yield "No story, question or sitting was excluded."


def _labels(dataset: Dataset) -> Iterator[str]:
    """The methods name sources as the data do."""
    by = default_factors(dataset)
    used = {(factor, s.factors.get(factor)) for s in dataset.all_sittings for factor in by}
    if named := [
        f"{level} is called “{label}”"
        for factor, level, label in dataset.labels.chosen
        if label not in ("", level) and (factor, level) in used
    ]:
        yield f"In the results, {listed(named)}."


def _why(grounds: list[str]) -> str:
    """Only reasons from the list, with their counts if they differ."""
    counts = Counter(lowered(GROUNDS[ground]) for ground in grounds if ground in GROUNDS)
    parts = [f"{reason}: {count:,}" for reason, count in counts.most_common()]
    if not parts:
        return ""
    if others := len(grounds) - counts.total():
        parts.append(f"other reasons: {others:,}")
    return f" ({'; '.join(parts if len(parts) > 1 else counts)})"


def _languages(sittings: list[SittingRecord]) -> str:
    return listed(sorted({sitting.factors[LANGUAGE] for sitting in sittings}))


def _one_each(sittings: list[SittingRecord]) -> str:
    """The languages, where nobody took the test in more than one."""
    counts = sorted(Counter(sitting.factors[LANGUAGE] for sitting in sittings).items())
    if len(counts) == 1:
        return counts[0][0]
    return " or ".join(f"{language} (n = {count:,})" for language, count in counts)
