"""A study's progress on stderr: a live table on a terminal, and a line a trial in a log."""

from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from toolkit.tuner.results import number, tally
from tuning.study import Plan
from tuning.trials import State, Trial, ranked

STYLES = {State.RUNNING: "cyan", State.PRUNED: "dim", State.RETRIED: "dim", State.FAILED: "red"}
BEST_ROWS, RECENT_ROWS = 3, 10
FIRST_COLUMNS_WIDTH, COLUMN_WIDTH = 36, 11


class StudyDisplay:
    """Use it as a context manager."""

    def __init__(self, plan: Plan, start_name: str, shown: bool) -> None:
        self._plan, self._start_name = plan, start_name
        self._console = Console(stderr=True, quiet=not shown, highlight=False, markup=False)
        self._live: Live | None = None
        if shown and (self._console.is_terminal or self._console.is_jupyter):
            self._live = Live(console=self._console, auto_refresh=False, redirect_stdout=False)
        self._logged: set[int] = set()
        self._table: Table | str = ""
        self._final = ""

    def __enter__(self) -> "StudyDisplay":
        if self._live:
            self._live.start()
        return self

    def __exit__(self, *error: object) -> None:
        if self._live:
            self._live.stop()

    def say(self, text: str) -> None:
        self._console.print(text, soft_wrap=True)

    def continuing(self, earlier: list[Trial]) -> None:
        if earlier:
            self.say(f"Continuing the study. {tally(earlier)}.")
        self._logged = {trial.number for trial in earlier if trial.seconds is not None}

    def show_trials(self, trials: list[Trial]) -> None:
        over = [trial for trial in trials if trial.ended or trial.state is State.RETRIED]
        for trial in over:
            # A failure's cause does not fit in the table.
            if trial.number not in self._logged and (trial.cause or not self._live):
                self.say(self._line(trial))
        self._logged = {trial.number for trial in over}
        if self._live:
            self._table = self._tabulate(trials)
            self._live.update(self._table, refresh=True)

    def show_final(self, done: int, total: int) -> None:
        if (text := f"Training the finalists on fresh seeds: {done} of {total}") == self._final:
            return
        self._final = text
        if self._live:
            self._live.update(Group(self._table, text), refresh=True)
        else:
            self.say(text)

    def _name(self, trial: Trial) -> str:
        return f"{trial.number} ({self._start_name})" if trial.baseline else str(trial.number)

    def _line(self, trial: Trial) -> str:
        outcome = f"{trial.state}: {trial.cause}" if trial.cause else f"{trial.state:<8}"
        score = "" if trial.cause else f" {number(trial.score):>8}"
        settings = " ".join(f"{key}={value}" for key, value in trial.settings.items())
        return f"Trial {self._name(trial):<11} {outcome}{score}  {settings}".rstrip()

    def _tabulate(self, trials: list[Trial]) -> Table:
        """The first trial and the best, then the latest, with as many settings as fit."""
        room = max(0, (self._console.width - FIRST_COLUMNS_WIDTH) // COLUMN_WIDTH)
        keys = list(self._plan.space.parameters)[:room]
        table = Table("Trial", "State", "Score", box=None, caption_justify="left", pad_edge=False)
        table.caption = tally(trials)
        for key in keys:
            heading = key.rpartition(".")[2].replace("_", " ")
            table.add_column(heading, justify="right", max_width=COLUMN_WIDTH - 2)
        best = ranked(trials)[:BEST_ROWS]
        first = [trial for trial in trials if trial.baseline][-1:]
        pinned = {trial.number: trial for trial in [*first, *best]}
        recent = [trial for trial in trials if trial.number not in pinned][-RECENT_ROWS:]
        for trial in [*pinned.values(), *recent]:
            values = self._plan.baseline if trial.baseline else trial.settings
            share = max(trial.curve, default=0) // self._plan.seeds
            state = f"{share}%" if trial.state is State.RUNNING else trial.state
            cells = [self._name(trial), state, trial.score, *map(values.get, keys)]
            style = "bold green" if trial in best[:1] else STYLES.get(trial.state)
            table.add_row(*(Text(number(cell), no_wrap=True) for cell in cells), style=style)
        return table
