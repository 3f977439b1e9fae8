"""All that a features job will build, worked out from the sources' keys. The plan and the run share it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from schemas.datasets import Roles
from schemas.features import Aggregate, CalendarName, FeaturesRequest, Target
from schemas.problems import InvalidInput
from workers.features.calendars import REGULAR, Calendar, make_calendar, period_of_calendar
from workers.features.grid import Grid
from workers.features.names import by_name, matching
from workers.features.periods import is_coarser
from workers.features.recipe import Recipe, Series, ancestry
from workers.features.releases import Releases
from workers.features.sources import SourceTable, common_clock, entity_labels, read_releases
from workers.limits import MAX_COLUMNS
from workers.storage import Storage
from workers.tables.clock import NEVER, Clock
from workers.tables.roles import listed

TIME = "time"
LABEL_AVAILABLE = "label_available"


@dataclass(frozen=True)
class Feed:
    """One source, ready to be joined."""

    table: SourceTable
    releases: Releases
    recipe: Recipe
    delays: dict[str, int | str]
    aggregates: dict[str, Aggregate]
    notes: list[str]

    def delays_of(self, series: Series) -> frozenset[int | str]:
        """A series is known once every column that it is made from is."""
        return frozenset(self.delays[origin.name] for origin in ancestry([series]) if origin.step is None)

    def own_series(self, joined: Series) -> Series | None:
        """The series of this source that was joined under that name."""
        prefix = self.releases.spec.prefix
        return self.recipe.series.get(joined.name.removeprefix(prefix)) if joined.name.startswith(prefix) else None


@dataclass(frozen=True)
class Blueprint:
    request: FeaturesRequest
    """With its defaults filled in."""
    feeds: list[Feed]
    labels: pd.Index
    grid: Grid
    stored: list[Series]
    """The features, then the columns that are only kept."""
    outcome: Series | None
    roles: Roles
    groups: dict[str, list[str]]
    notes: list[str]

    @property
    def computed(self) -> list[Series]:
        """A stored lag is read straight from its input, which saves making it first."""
        return [series.unlagged[0] for series in self.stored]


def draw_blueprint(request: FeaturesRequest, storage: Storage) -> Blueprint:
    tables = [SourceTable.open(spec, storage, pointer=f"/sources/{i}") for i, spec in enumerate(request.sources)]
    clock, labels = common_clock(tables), entity_labels(tables[0])
    feeds = [_feed(table, tables[0], clock, labels) for table in tables]
    releases = [feed.releases for feed in feeds]
    calendar = _calendar(request.calendar or releases[0].calendar.name, releases)
    recipe = _joined_recipe(feeds, calendar)
    recipe.extend(request.steps, pointer="/steps")
    outcome = _outcome(request.target, recipe) if request.target else None
    if request.target and outcome and request.target.horizon == 0:
        _require_unpublished(outcome, feeds)
    features = _features(request, recipe, outcome)
    stored = list(dict.fromkeys([*features, *matching(request.keep, recipe.series, pointer="/keep")]))
    roles = Roles(time=TIME, entity=releases[0].spec.entity, features=features)
    if request.target:
        roles = roles.model_copy(update={"target": request.target.name, "label_available": LABEL_AVAILABLE})
    _check_stored_names(stored, roles)
    resolved = {"sources": [source.spec for source in releases], "calendar": calendar.name, "features": features}
    panels = [(feed.releases, set(feed.delays.values())) for feed in feeds if feed.releases.spec.entity]
    return Blueprint(
        request=request.model_copy(update=resolved),
        feeds=feeds,
        labels=labels,
        grid=Grid.around(calendar, releases[0], panels, entities=len(labels), start=request.start, end=request.end),
        stored=[recipe.series[name] for name in stored],
        outcome=outcome,
        roles=roles,
        groups=_groups(recipe, features),
        notes=[_source_note(number, feed, calendar) for number, feed in enumerate(feeds, 1)],
    )


def _feed(table: SourceTable, first: SourceTable, clock: Clock, labels: pd.Index) -> Feed:
    is_panel, pointer = table.spec.entity is not None, table.pointer
    if is_panel and first.spec.entity is None:
        raise InvalidInput("The first source decides the rows, so list a panel first.", pointer=f"{pointer}/entity")
    releases, notes = read_releases(table, clock, labels, is_first=table is first)
    spec, names = releases.spec, table.shape.members
    columns = {name: Series(name, is_panel, is_text=name in table.shape.text) for name in names}
    recipe = Recipe(columns, transform_codes={} if spec.wide else table.dataset.transform_codes)
    recipe.extend(spec.steps, pointer=f"{pointer}/steps")
    delays = dict.fromkeys(names, spec.delay or 0) | by_name(spec.delays, names, pointer=f"{pointer}/delays")
    for delay in set(delays.values()):
        releases.after(releases.released[:1], delay, "delay")
    numeric = {name: None for name, series in recipe.series.items() if not series.is_text}
    return Feed(
        table, releases, recipe, delays, by_name(spec.aggregate, numeric, pointer=f"{pointer}/aggregate"), notes
    )


def _calendar(name: CalendarName, sources: Sequence[Releases]) -> Calendar:
    first = sources[0]
    period = period_of_calendar(name)
    if period != "instant" and not first.clock.is_calendar:
        raise InvalidInput(f"A `{name}` calendar needs dates, but the times are whole numbers.", pointer="/calendar")
    if is_coarser(first.period, period):
        raise InvalidInput(
            f"The first source has one row a {first.period}, so it cannot fill a calendar that is `{name}`. "
            f"List the most frequent source first, or use `{first.calendar.name}`.",
            pointer="/calendar",
        )
    # Other sources' earlier history feeds lags, and their later history feeds the target.
    span = [tick for source in sources for tick in (source.ended.min(), source.ended.max())]
    if name in REGULAR:
        known = first.known([first.spec.delay or 0])
        span.append(known[known != NEVER].max(initial=span[0]))
    return make_calendar(name, first.clock, observed=first.ended, span=np.array(span), week_end=first.week_end)


def _joined_recipe(feeds: Sequence[Feed], calendar: Calendar) -> Recipe:
    recipe, codes = Recipe({}), dict[str, int]()
    for feed in feeds:
        prefix, own = feed.releases.spec.prefix, feed.recipe
        for series in own.series.values():
            joined = Series(prefix + series.name, series.is_panel, series.is_text)
            recipe.add(joined, cure="Give this source a `prefix`, or fewer `columns`.", pointer=feed.table.pointer)
        recipe.used |= {prefix + name for name in own.used}
        recipe.groups |= {prefix + name: [prefix + lag for lag in lags] for name, lags in own.groups.items()}
        if feed.releases.calendar.name == calendar.name:
            codes |= {prefix + name: code for name, code in own.transform_codes.items() if name in own.series}
    recipe.transform_codes = codes
    return recipe


def _outcome(target: Target, recipe: Recipe) -> Series:
    series = recipe.named(target.column, pointer="/target/column")
    if series.is_text and (target.equals is None or target.type not in ("value", "event", "any_event")):
        raise InvalidInput(
            f"`{series.name}` is text. Make the target an `event`, and name its label in `equals`.", pointer="/target"
        )
    if target.equals is not None and not series.is_text:
        raise InvalidInput(f"`{series.name}` holds numbers. Use `above` or `below`.", pointer="/target/equals")
    return series


def _require_unpublished(outcome: Series, feeds: Sequence[Feed]) -> None:
    origins = [series for series in ancestry([outcome]) if series.step is None]
    own = [(feed, series) for feed in feeds for origin in origins if (series := feed.own_series(origin))]
    if not any(feed.releases.spec.published or any(feed.delays_of(series)) for feed, series in own):
        raise already_known(outcome.name)


def already_known(name: str) -> InvalidInput:
    return InvalidInput(
        f"With a `horizon` of 0, `{name}` is already known when the forecast is made. "
        "Give its source a `delay`, or look further ahead.",
        pointer="/target/horizon",
    )


def _features(request: FeaturesRequest, recipe: Recipe, outcome: Series | None) -> list[str]:
    if request.features is not None:
        return matching(request.features, recipe.series, pointer="/features")
    kept = set(matching(request.keep, recipe.series, pointer="/keep"))
    unused = [name for name in recipe.unused() if name not in kept]
    if not unused:
        raise InvalidInput("No column is left to be a feature. Name the `features`.", pointer="/features")
    return [name for name in unused if recipe.series[name] is not outcome] or unused


def _check_stored_names(stored: list[str], roles: Roles) -> None:
    names = Counter([*roles.model_dump(exclude={"features"}, exclude_none=True).values(), *stored])
    if repeated := [name for name, count in names.items() if count > 1]:
        raise InvalidInput(
            f"The new dataset would have two columns called {listed(repeated)}. "
            "Give the target another `name` or the source a `prefix`, or list the `features`.",
            pointer="/features",
        )
    if len(names) > MAX_COLUMNS:
        raise InvalidInput(
            f"The new dataset would have {len(names):,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Use fewer columns or lags.",
            pointer="/features",
        )


def _groups(recipe: Recipe, features: list[str]) -> dict[str, list[str]]:
    """A column and its lags, as far as they are features. Lags of a lag join the first column's group."""
    chosen, groups = set(features), dict[str, list[str]]()
    root: dict[str, str] = {}
    for name, lags in recipe.groups.items():
        root |= dict.fromkeys([name, *lags], root.get(name, name))
    for name, group in root.items():
        if name in chosen:
            groups.setdefault(group, []).append(name)
    return groups


def _source_note(number: int, feed: Feed, calendar: Calendar) -> str:
    spec, period = feed.releases.spec, feed.releases.period
    moment = f"`{spec.published}`" if spec.published else "its time" if period == "instant" else f"the {period}'s end"
    wait = f"{spec.delay} periods" if isinstance(spec.delay, int) else spec.delay
    facts = [f"each row counts as known {f'{wait} after' if spec.delay else 'at'} {moment}"]
    if spec.delays:
        facts.append(f"{listed(spec.delays)} have delays of their own")
    if spec.max_age:
        facts.append(f"a value is carried forward for less than {spec.max_age}")
    if is_coarser(step := period_of_calendar(calendar.name), period):
        facts.append(f"columns with no `aggregate` give their last value of each {step}")
    return f"Source {number}: {'; '.join([*facts, *feed.notes])}."
