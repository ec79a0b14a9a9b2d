"""Writes a report: the page, and each of its figures and tables as files."""

import itertools
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import jinja2

from ballast import papers
from ballast.errors import InputError, suggest
from ballast.report.canvas import Picture, save_plots
from ballast.report.palette import Palette
from ballast.report.section import Section, make_section
from ballast.report.sweep import Options, Sweep
from ballast.report.text import printable, slug
from ballast.report.verdicts import checks_table, verdicts_table
from ballast.result import Result


def write_report(paths: Sequence[Path], folder: Path, options: Options) -> list[str]:
    """Returns the lines to print: any verdicts, and where the page is."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file; -o names the report's folder")
    with ExitStack() as opened:
        results = [opened.enter_context(Result(path)) for path in dict.fromkeys(paths)]
        _check_options(results, options)
        for part in ("figures", "tables"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        results.sort(key=papers.place_of)
        palette = Palette()
        sections = [
            make_section(name, Sweep(result, palette, options))
            for name, result in zip(_unique_names(results), results, strict=True)
        ]
    pictures = _save_files(sections, folder)
    judged = [(section, verdict) for section in sections for verdict in section.verdicts]
    if judged:
        verdicts_table([verdict for _, verdict in judged]).save(folder / "tables" / "verdicts")
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("ballast.report", ""),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html").render(
        sections=sections,
        pictures=pictures,
        judged=judged,
        slug=slug,
        checks_table=checks_table,
        paper_of=papers.title_of,
    )
    (folder / "index.html").write_text(page, encoding="utf-8", errors="replace")
    for section in sections:
        for note in section.notes:
            print(printable(f"{section.result.path}: {note}"), file=sys.stderr)
    tables = sum(len(section.tables) for section in sections)
    lines = [
        f"{verdict.outcome:<14} {verdict.claim.experiment}: {verdict.claim.text}" for _, verdict in judged
    ]
    return [*lines, printable(f"{folder / 'index.html'}: {len(pictures)} figures, {tables} tables")]


def _check_options(results: Sequence[Result], options: Options) -> None:
    metrics = {name: None for result in results for name in result.metrics}
    swept = {name: None for result in results for name in result.experiment.get("sweep", {})}
    for option, names, known, kind in (
        ("--metric", options.metrics, metrics, "metric"),
        ("--at", options.at, swept, "axis"),
    ):
        for name in names:
            if name not in known:
                raise InputError(f'{option}: no result has the {kind} "{name}"{suggest(name, known)}')


def _unique_names(results: Sequence[Result]) -> Iterator[str]:
    taken = {"verdicts", "provenance"}
    for result in results:
        stem = slug(result.path.stem)
        candidates = itertools.chain([stem], (f"{stem}-{i}" for i in itertools.count(2)))
        name = next(name for name in candidates if name.lower() not in taken)
        taken.add(name.lower())
        yield name


def _save_files(sections: Sequence[Section], folder: Path) -> dict[str, Picture]:
    """Returns the pictures by the names of their files."""
    plots = {
        f"{section.name}-{slug(plot.name)}": (section, plot) for section in sections for plot in section.plots
    }
    saved = save_plots([(plot, folder / "figures" / name) for name, (_, plot) in plots.items()])
    for (section, plot), picture in zip(plots.values(), saved, strict=True):
        if not picture.png:
            section.notes.append(f"The figure {plot.name} could not be drawn: {picture.failure}")
    for section in sections:
        for table in [*section.tables, *(checks_table(v) for v in section.verdicts if v.checks)]:
            table.save(folder / "tables" / f"{section.name}-{table.name}")
    return {name: picture for name, picture in zip(plots, saved, strict=True) if picture.png}
