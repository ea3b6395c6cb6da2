"""The report's tables, as text that Markdown and the page both show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from reconbench.audit.probes import AUC_BANDS, LINK
from reconbench.audit.report.overview import audit_kind, tools_in_words
from reconbench.audit.results import AuditResult, LeaderboardRow, ProbeResult
from reconbench.registry import kind_named
from reconbench.scoring.printing import UNDEFINED, number, with_interval
from reconbench.scoring.results import Figure
from reconbench.storage.runs import TOOL_ACCESS

_PARTS = {
    "candidate": "The candidate",
    "reference": "Other runs",
    "baseline": "Built-in baselines",
    "trivial": "Trivial baselines, which never compare the ledger with the statement",
    "ceiling": "Ceilings, which know the answer and don't compete",
}
_COMPARED_WITH = {"twins": "twins", "clean": "clean cases", "settled": "settled items"}


@dataclass(frozen=True)
class ReportTable:
    """A table of text. `sections` are headings that stand before the rows of those numbers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    sections: Mapping[int, str] = field(default_factory=dict)
    in_words: bool = False


def seconds(value: float) -> str:
    value = round(value, 10)
    return f"{value:.1f} s" if value >= 1 else f"{float(f'{1000 * value:.2g}'):g} ms"


def by_role(result: AuditResult, metric: str = "skill") -> list[LeaderboardRow]:
    """Return the candidate, the other runs by their tools, and then the baselines, best first."""

    def place(card: LeaderboardRow) -> tuple[int, int, float]:
        tools = [*TOOL_ACCESS, None].index(card["tool_access"])
        value = round(card["metrics"][metric]["value"] or 0, 10)
        return list(_PARTS).index(card["role"]), tools, -value

    return sorted(result["leaderboard"], key=place)


def _sections(cards: Sequence[LeaderboardRow]) -> dict[int, str]:
    """Head each role's rows. Runs with different tools never share a heading."""
    headings = [
        f"{_PARTS[card['role']]} {tools_in_words(card)}"
        if card["kind"] == "run"
        else _PARTS[card["role"]]
        for card in cards
    ]
    return {headings.index(heading): heading for heading in headings}


def informative(result: AuditResult) -> list[LeaderboardRow]:
    """Return the runs, and the baselines whose errors don't follow from their rule."""
    names = audit_kind(result).layout.informative_baselines
    return [card for card in by_role(result) if card["kind"] == "run" or card["name"] in names]


def _counted(figure: Figure | None, usual_n: int, *, digits: int = 3, signed: bool = False) -> str:
    """Write a figure, with its n if that differs from the row's."""
    text = with_interval(figure, digits=digits, signed=signed)
    if figure is None or figure["value"] is None or figure["n"] == usual_n:
        return text
    return f"{text} n={figure['n']:,}"


def _of_systems(
    result: AuditResult, title: str, wanted: Sequence[str], note: str = "", *, by: str = "skill"
) -> ReportTable:
    layout, cards = audit_kind(result).layout, by_role(result, by)
    names = [name for name in wanted if any(name in card["metrics"] for card in cards)]
    rows = [
        [
            card["name"],
            *(_counted(card["metrics"].get(name), card["n"]) for name in names),
            f"{card['n']:,}" + (" (subset)" if card["subset"] else ""),
        ]
        for card in cards
    ]
    header = [
        "System",
        *(layout.headings[name] for name in names),
        f"{audit_kind(result).task_word.capitalize()}s",
    ]
    return ReportTable(title, header, rows, note, _sections(cards))


def compact_leaderboard(result: AuditResult) -> ReportTable:
    """Return the leaderboard with few enough columns for a terminal."""
    layout = audit_kind(result).layout
    rows = []
    for card in by_role(result):
        view = card["record"].get("view")
        is_run = card["kind"] == "run"
        rows.append(
            [
                card["name"] + (f" ({view} view)" if view not in (None, "desk") else ""),
                f"run {tools_in_words(card)}" if is_run else card["role"],
                f"{card['n']:,}" + (" (subset)" if card["subset"] else ""),
                *(with_interval(card["metrics"][name]) for name in layout.compact),
                number(card["metrics"]["coverage"]["value"], digits=2),
            ]
        )
    headings = (layout.headings[name] for name in (*layout.compact, "coverage"))
    return ReportTable(
        "Leaderboard",
        ["System", "Role", f"{audit_kind(result).task_word.capitalize()}s", *headings],
        rows,
    )


def _leaderboard(result: AuditResult) -> ReportTable:
    layout, cards = audit_kind(result).layout, by_role(result)
    note = layout.quality_note
    if any(card["subset"] for card in cards):
        note += " To compare a run on a subset with another run, use the margins."
    table = _of_systems(result, "Leaderboard", layout.quality, note)
    columns = {
        f"Time per {audit_kind(result).task_word}": [
            _time(card["usage"].get("latency_s")) for card in cards
        ],
        **{
            f"{name.replace('_', ' ').capitalize()} per {audit_kind(result).task_word}": [
                _counted(card["usage"].get(name), card["n"], digits=0) for card in cards
            ]
            for name in ("steps", "prompt_tokens", "completion_tokens")
            if any("steps" in card["usage"] for card in cards)
        },
        "Money per 1,000": [
            _counted(card["usage"].get("money_per_1000_tasks"), card["n"]) for card in cards
        ],
    }
    known = {name: cells for name, cells in columns.items() if set(cells) != {UNDEFINED}}
    rows = [[*row, *(cells[at] for cells in known.values())] for at, row in enumerate(table.rows)]
    return replace(table, header=[*table.header, *known], rows=rows)


def _time(latency: Figure | None) -> str:
    if latency is None or latency["value"] is None:
        return UNDEFINED
    ends = ", ".join(map(seconds, latency["ci"] or ()))
    return f"{seconds(latency['value'])} [{ends}] n={latency['n']:,}"


def _coverage(result: AuditResult) -> ReportTable:
    layout = audit_kind(result).layout
    return _of_systems(result, layout.coverage_title, layout.coverage, layout.coverage_note)


def _margins(result: AuditResult) -> ReportTable:
    layout = audit_kind(result).layout
    names = [name for name in layout.quality if name != "macro_f1"]
    rows = [
        [
            f"{one['a']} minus {one['b']}",
            *(_counted(one["margins"].get(name), one["n"], signed=True) for name in names),
            f"{one['n']:,}",
            _p_value(one["mcnemar"]["p_value"]) if one["mcnemar"] else UNDEFINED,
        ]
        for one in result["comparisons"]
    ]
    tasks = f"{audit_kind(result).task_word}s"
    header = ["Margin", *(layout.headings[name] for name in names), tasks.capitalize(), "McNemar p"]
    return ReportTable(
        "Margins",
        header,
        rows,
        f"Both systems are scored on the same {tasks}. A group's score is the mean of its runs.",
    )


def _p_value(value: float) -> str:
    return f"{value:.2g}" if value >= 1e-300 else "under 1e-300"


def _sliced(result: AuditResult, slicing: str, metric: str) -> ReportTable:
    layout, cards = audit_kind(result).layout, informative(result)
    whole = max(result["leaderboard"], key=lambda card: card["n"])["slices"].get(slicing, {})
    rows = []
    for key, figures in whole.items() if cards else ():
        n = figures[metric]["n"]
        each = (card["slices"].get(slicing, {}).get(key, {}).get(metric) for card in cards)
        rows.append([key, f"{n:,}", *(_counted(figure, n) for figure in each)])
    name = slicing.replace("_", " ")
    is_of_tasks = metric == kind_named(result["kind"]).grader.right_metric
    counted = audit_kind(result).task_word if is_of_tasks else audit_kind(result).case_word
    header = [name.capitalize(), f"{counted.capitalize()}s", *(card["name"] for card in cards)]
    return ReportTable(f"{layout.headings[metric]} by {name}", header, rows)


def probes(result: AuditResult) -> ReportTable:
    """Return the probes that see one side, with a column for each model."""
    found = [one for one in result["probes"] if one["fault"] != LINK]
    models = list(dict.fromkeys((one["sees"], one["model"]) for one in found))
    rows = []
    for row in dict.fromkeys((one["fault"], one["against"]) for one in found):
        each = {(p["sees"], p["model"]): p for p in found if (p["fault"], p["against"]) == row}
        counts = dict.fromkeys(f"{one['faulty']:,} + {one['clean']:,}" for one in each.values())
        cells = (_auc(each[model]) if model in each else UNDEFINED for model in models)
        rows.append([*row, "; ".join(counts), *cells])
    header = ["Fault", "Against", "Faulty + clean", *(", ".join(model) for model in models)]
    limits = [
        "{} to {} against {}".format(*AUC_BANDS[against], _COMPARED_WITH[against])
        for against in dict.fromkeys(one["against"] for one in found)
    ]
    note = (
        "Each probe is fitted on one side of the training tasks, and tries to tell faulty cases "
        "from clean ones. An AUC of 0.5 is chance. It counts as no hint from "
        f"{', and from '.join(limits)}."
    )
    return ReportTable("One-sided probes", header, rows, note)


def _link_probes(result: AuditResult) -> ReportTable:
    rows = [
        [one["sees"], f"{one['faulty']:,} + {one['clean']:,}", _auc(one)]
        for one in result["probes"]
        if one["fault"] == LINK
    ]
    note = (
        "Each probe tries to tell true links from the same items with their partners swapped "
        "within a day, so dates alone give an AUC of 0.5. It counts as no hint from "
        "{} to {}.".format(*AUC_BANDS["swapped"])
    )
    return ReportTable("Link probes", ["Sees, with the dates", "True + swapped", "AUC"], rows, note)


def _auc(probe: ProbeResult) -> str:
    return with_interval(probe["auc"]) + (
        "" if probe["verdict"] == "pass" else f" {probe['verdict']}"
    )


def _systems(result: AuditResult) -> ReportTable:
    rows = []
    for card in by_role(result):
        record = card["record"]
        facts = {
            "model": record.get("model"),
            "group": record.get("group"),
            "train seed": record.get("train_seed"),
            "prompt": (record.get("prompt") or {}).get("name"),
            "view": record.get("view"),
            **(record.get("stated") or {}),
        }
        stated = "; ".join(f"{key}: {value}" for key, value in facts.items() if value is not None)
        rows.append([card["name"], str(record.get("description") or stated or "No record")])
    sections = _sections(by_role(result))
    return ReportTable("Systems", ["System", "What it is"], rows, sections=sections, in_words=True)


def _other_leaderboard(result: AuditResult) -> ReportTable:
    if (board := audit_kind(result).layout.other_leaderboard) is None:
        return ReportTable("", (), ())
    return _of_systems(result, *board, by=board.metrics[0])


def _outcomes(result: AuditResult) -> ReportTable:
    kind = audit_kind(result)
    rows = kind.describe_outcomes(result["settings"]["costs"])
    note = f"Each {kind.case_word} has one outcome. A cost of 1 is one review by a person."
    return ReportTable("Outcomes", ["Outcome", "Cost", "Meaning"], rows, note, in_words=True)


def all_tables(result: AuditResult) -> dict[str, ReportTable]:
    """Return every table of the report by name. A table with nothing to show has no rows."""
    slices = audit_kind(result).layout.slices
    return {
        "quality": _leaderboard(result),
        "other-leaderboard": _other_leaderboard(result),
        "margins": _margins(result),
        "outcomes": _outcomes(result),
        "coverage": _coverage(result),
        **{name: _sliced(result, *which) for name, which in slices.items()},
        "link-probes": _link_probes(result),
        "probes": probes(result),
        "systems": _systems(result),
    }
