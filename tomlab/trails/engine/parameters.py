"""Everything that can be set. The defaults are the paper's protocol."""

import difflib
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from tomlab.trails.engine.boards import Board, read_board

STRATEGIES = {"raw": "Raw", "max": "Max", "lookahead": "1-lookahead"}
CONTROLS = {"dqn": "Same DQN", "informed": "Told the goal", "random": "Random offers"}
CONDITIONS = STRATEGIES | CONTROLS
MOST_BOARDS = 6
MOST_GAMES = 2_000_000
PARAMETERS_FILE = "parameters.json"
RESULTS_FILE = "results.npz"


class ParameterError(ValueError):
    """`problems` maps each faulty parameter's name to what is wrong with it."""

    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(f"{name}: {problem}" for name, problem in self.problems.items())


@dataclass(frozen=True)
class Setting:
    """How one parameter is described and what it may be."""

    group: str
    label: str
    help: str
    low: float = 0
    high: float = 0
    choices: Mapping[str, str] | None = None


def _setting(default: Any, *description: Any, **limits: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(*description, **limits)})


_PLAN, _GAME, _DQN, _TOM = "Protocol", "Game", "DQN agent", "ToM agent"
_JUDGES = {"network": "Its inner DQN", "reasoning": "Its choice of offer"}


@dataclass(frozen=True, kw_only=True)
class Parameters:
    # fmt: off
    seed: int = _setting(
        0, _PLAN, "Seed", "The same seed and settings give the same result.", 0, 2**32 - 1)
    boards: tuple[str, ...] = _setting(
        ("1", "2", "3"), _PLAN, "Boards", "1, 2 or 3 from the paper, random, or rows of letters.")
    strategies: tuple[str, ...] = _setting(
        tuple(STRATEGIES), _PLAN, "Strategies",
        "How the ToM agent values an offer that it expects to be refused.", choices=STRATEGIES)
    controls: tuple[str, ...] = _setting(
        tuple(CONTROLS), _PLAN, "Controls",
        "Other agents that take the ToM agent's seat.", choices=CONTROLS)
    warm_up_games: int = _setting(
        500, _PLAN, "Warm-up games", "Against an agent that accepts everything.", 0, 100_000)
    self_play_games: int = _setting(
        30_000, _PLAN, "Self-play games", "Between two copies of the DQN.", 1, 1_000_000)
    runs: int = _setting(
        20, _PLAN, "Runs", "For each agent on each board; intervals need two.", 1, 200)
    games_per_run: int = _setting(
        250, _PLAN, "Games in a run", "Each run starts from the trained DQN.", 1, 10_000)
    keep_memory: bool = _setting(
        True, _PLAN, "Copies keep their memory",
        "A copied DQN keeps its stored transitions as well as its network.")

    turn_cap: int = _setting(
        100, _GAME, "Turn cap", "After this many offers there is no trade.", 1, 1000)
    step_points: int = _setting(100, _GAME, "Step points", "For a step to the goal.", 0, 10_000)
    chip_points: int = _setting(50, _GAME, "Chip points", "For a chip left over.", 0, 10_000)
    goal_points: int = _setting(500, _GAME, "Goal points", "For reaching the goal.", 0, 10_000)

    hidden_units: int = _setting(128, _DQN, "Hidden units", "In the one hidden layer.", 1, 1024)
    epsilon_start: float = _setting(
        0.9, _DQN, "First epsilon", "The chance of a random action at the start.", 0, 1)
    epsilon_end: float = _setting(0.1, _DQN, "Last epsilon", "What that chance decays to.", 0, 1)
    epsilon_decay: int = _setting(
        1000, _DQN, "Epsilon decay", "The decay's time constant, in actions.", 1, 10**9)
    gamma: float = _setting(0.99, _DQN, "Gamma", "What a reward one turn later is worth.", 0, 1)
    learning_rate: float = _setting(1e-4, _DQN, "Learning rate", "Of AdamW with AMSGrad.", 0, 1)
    weight_decay: float = _setting(0.01, _DQN, "Weight decay", "Of AdamW.", 0, 1)
    adam_beta1: float = _setting(0.9, _DQN, "Adam beta 1", "Smooths the gradient.", 0, 0.9999)
    adam_beta2: float = _setting(0.999, _DQN, "Adam beta 2", "Smooths its square.", 0, 0.99999)
    adam_epsilon: float = _setting(
        1e-8, _DQN, "Adam epsilon", "Guards against dividing by zero.", 1e-12, 1)
    huber_delta: float = _setting(
        1.0, _DQN, "Huber delta", "Where the loss turns from square to linear.", 1e-6, 10**6)
    gradient_clip: float = _setting(
        100.0, _DQN, "Gradient clip", "The largest size of a gradient value.", 1e-6, 10**9)
    memory_size: int = _setting(
        10_000, _DQN, "Memory size", "The transitions kept for replay.", 1, 200_000)
    batch_size: int = _setting(
        32, _DQN, "Batch size", "The transitions drawn for a learning step.", 1, 1024)
    learning_starts: int = _setting(
        31, _DQN, "Learning starts at", "The transitions stored before any step.", 1, 200_000)
    target_every: int = _setting(
        100, _DQN, "Target copied every", "Actions between copies of the network.", 1, 10**9)
    learn_from_accepting: bool = _setting(
        False, _DQN, "Learn from accepting",
        "Also reward accepting an offer. In the paper only an agent's own offers are rewarded.")

    tom_epsilon_start: float = _setting(
        0.1, _TOM, "First epsilon", "The chance of a random action at the start of a run.", 0, 1)
    tom_epsilon_end: float = _setting(
        0.05, _TOM, "Last epsilon", "What that chance decays to.", 0, 1)
    tom_epsilon_decay: int = _setting(
        1000, _TOM, "Epsilon decay", "The decay's time constant, in actions.", 1, 10**9)
    uncertainty: float = _setting(
        0.05, _TOM, "Uncertainty (v)", "The weight of each reply that was not predicted.", 0, 0.5)
    belief_step: float = _setting(
        0.1, _TOM, "Belief step", "Added to a goal that explains an offer, else taken off.", 0, 1)
    belief_floor: float = _setting(
        1e-4, _TOM, "Belief floor", "The least belief in a goal, before normalising.", 1e-12, 1)
    tom_accepts_by: str = _setting(
        "network", _TOM, "Judges offers by",
        "What must name an incoming offer for it to be accepted.", choices=_JUDGES)
    informed_strategy: str = _setting(
        "lookahead", _TOM, "Strategy when told the goal",
        "For the control that is told the goal.", choices=STRATEGIES)
    # fmt: on

    def __post_init__(self) -> None:
        problems = {}
        for name in SETTINGS:
            try:
                object.__setattr__(self, name, _clean(name, getattr(self, name)))
            except ValueError as error:
                problems[name] = str(error)
        if problems := problems or self._conflicts():
            raise ParameterError(problems)

    def _conflicts(self) -> dict[str, str]:
        problems = {}
        if not self.strategies:
            problems["strategies"] = "Choose at least one strategy."
        if self.learning_starts > self.memory_size:
            problems["learning_starts"] = (
                f"The memory holds {self.memory_size:,} transitions, so learning would never "
                "start. Lower this or enlarge the memory."
            )
        if self.total_games > MOST_GAMES:
            problems["runs"] = (
                f"These settings come to {self.total_games:,} games; the most is "
                f"{MOST_GAMES:,}. Take fewer runs, games or boards."
            )
        return problems

    @property
    def conditions(self) -> tuple[str, ...]:
        return self.strategies + self.controls

    @property
    def training_games(self) -> int:
        return self.warm_up_games + self.self_play_games

    @property
    def total_games(self) -> int:
        matches = len(self.conditions) * self.runs * self.games_per_run
        return len(self.boards) * (self.training_games + matches)

    def board(self, index: int) -> Board:
        return read_board(self.boards[index], seed=f"{self.seed}/{index}")

    def board_name(self, index: int) -> str:
        """The paper's boards keep their numbers; any other is lettered by its place."""
        given = self.boards[index]
        return given if given.isdigit() else "ABCDEF"[index]

    def as_json(self) -> dict[str, Any]:
        return {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items()}


SETTINGS: dict[str, Setting] = {f.name: f.metadata["setting"] for f in fields(Parameters)}
DEFAULTS: dict[str, Any] = {f.name: f.default for f in fields(Parameters)}
PRESETS: dict[str, dict[str, Any]] = {
    "quick": {"boards": ("1",), "self_play_games": 400, "runs": 4, "games_per_run": 20},
    "paper": {},
}


def make_parameters(
    preset: str = "paper", changes: Mapping[str, object] | None = None
) -> Parameters:
    """A preset with some parameters changed. Values may be text, as typed."""
    if preset not in PRESETS:
        raise ParameterError({"preset": f"Choose {' or '.join(PRESETS)}."})
    if unknown := [name for name in changes or {} if name not in SETTINGS]:
        raise ParameterError({name: _no_such_parameter(name) for name in unknown})
    return Parameters(**{**PRESETS[preset], **(changes or {})})


def _no_such_parameter(name: str) -> str:
    close = difflib.get_close_matches(name, SETTINGS, n=1)
    return "There is no such parameter." + (f" Did you mean {close[0]}?" if close else "")


def _clean(name: str, value: object) -> object:
    setting, default = SETTINGS[name], DEFAULTS[name]
    if name == "boards":
        return _clean_boards(_as_list(value))
    if setting.choices and isinstance(default, tuple):
        chosen = {_clean_choice(item, setting.choices) for item in _as_list(value)}
        return tuple(choice for choice in setting.choices if choice in chosen)
    if setting.choices:
        return _clean_choice(value, setting.choices)
    if isinstance(default, bool):
        words = {"true": "yes", "false": "no"}
        return _clean_choice(words.get(str(value).lower(), value), {"yes": "", "no": ""}) == "yes"
    return _clean_number(value, setting, whole=isinstance(default, int))


def _as_list(value: object) -> list[str]:
    items = value if isinstance(value, list | tuple) else str(value).split(",")
    return [str(item).strip() for item in items if str(item).strip()]


def _clean_choice(value: object, choices: Mapping[str, str]) -> str:
    word = str(value).strip().lower()
    for choice, label in choices.items():
        if word and word in (choice, label.lower()):
            return choice
    raise ValueError(f'"{str(value)[:40]}" is not one of {", ".join(choices)}.')


def _clean_number(value: object, setting: Setting, *, whole: bool) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not setting.low <= number <= setting.high or (whole and not number.is_integer()):
        kind = "a whole number" if whole else "a number"
        raise ValueError(
            f'Give {kind} from {setting.low} to {setting.high}, not "{str(value)[:40]}".'
        )
    return int(number) if whole else number


def _clean_boards(texts: list[str]) -> tuple[str, ...]:
    if not 1 <= len(texts) <= MOST_BOARDS:
        raise ValueError(f"Give from 1 to {MOST_BOARDS} boards, not {len(texts)}.")
    boards: list[str] = []
    for number, text in enumerate(texts, 1):
        try:
            rows = read_board(text)
        except ValueError as error:
            raise ValueError(f"Board {number} of {len(texts)}: {error}") from None
        board = text.lower() if text.isalnum() else "/".join(rows)
        if board != "random" and board in boards:
            raise ValueError(f"Board {board} is there twice. Give each board once.")
        boards.append(board)
    return tuple(boards)
