"""How many planted leaks the audit finds, how many honest features it flags, and how long it takes.

python -m benchmarks.leakage [corpus wide speed] [--seeds 303 304] [--data FOLDER]

Without the folder of public data files, the corpus has only its simulated series.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import signal
from sklearn.model_selection import TimeSeriesSplit, cross_val_score
from sklearn.tree import DecisionTreeRegressor

from benchmarks.harness import running_service, timed
from benchmarks.leakage_corpus import Case, corpus, real_markets
from signalprint import Client

RULE_OF_THUMB = 0.95
PEER_FEATURES = 5
PUBLIC_DATA = Path(__file__).parents[2] / "shared" / "data" / "real"


def audit(client: Client, dataset: str, data: dict) -> dict:
    return client.run({"kind": "leakage", "data": {"dataset": dataset, **data}})


def named(result: dict) -> dict[str, str]:
    """The worst status of each column that a finding names, and of each check that found something."""
    findings = [(check["check"], finding) for check in result["checks"] for finding in check["evidence"]]
    findings.sort(key=lambda pair: pair[1]["status"] == "violation")
    return {name: finding["status"] for check, finding in findings for name in (check, *finding["features"])}


def rule_of_thumb(case: Case) -> set[str]:
    """The features whose own R² or AUC passes 0.95, measured in sample, which favours the rule."""
    table = case.table.dropna(subset="target")
    target, features = table.target.astype(float), table.drop(columns=["time", "asset", "target"], errors="ignore")
    if target.nunique() > 2:
        scores = features.corrwith(target) ** 2
    else:
        ranks = features.rank(pct=True)
        scores = 0.5 + (ranks[target == 1].mean() - ranks[target == 0].mean()).abs()
    return set(scores.index[scores > RULE_OF_THUMB])


def judge(case: Case, result: dict) -> Iterator[dict]:
    """One record for each planted leak and each honest feature."""
    ours, theirs = named(result), rule_of_thumb(case)
    for name, marks in (case.leaks | {name: [name] for name in case.honest}).items():
        yield {
            "name": name,
            "is_leak": name in case.leaks,
            "flagged": all(mark in ours for mark in marks),
            "proved": all(ours.get(mark) == "violation" for mark in marks),
            "rule of 0.95": all(mark in theirs for mark in marks),
        }


def run_corpus(client: Client, options: argparse.Namespace) -> None:
    real, records = real_markets(options.data) if options.data.is_dir() else {}, []
    for seed in options.seeds:
        for market, kind, case in corpus(seed, real):
            if case.table.target.nunique() < 2:
                # A short draw of a persistent event can hold one class only, which no job accepts.
                continue
            result = audit(client, client.upload_dataset(case.table), case.data)
            records += [{"series": market, "target": kind, **record} for record in judge(case, result)]
    report(pd.DataFrame(records))


def report(records: pd.DataFrame) -> None:
    columns = ["flagged", "proved", "rule of 0.95"]
    for title, group in (("planted leaks", records[records.is_leak]), ("honest features", records[~records.is_leak])):
        print(f"\n{len(group):,} {title}: " + ", ".join(f"{name} {group[name].mean():.2%}" for name in columns))
        by_name = group.groupby("name")[columns].mean()
        parts = [group.groupby(key)[columns].mean() for key in ("series", "target")]
        parts.append(by_name[by_name.flagged != group.is_leak.iloc[0]])
        print(pd.concat(parts).to_string(float_format="{:.1%}".format, index_names=False))


def honest_table(random: np.random.Generator, *, rows: int, features: int, assets: int = 1) -> pd.DataFrame:
    """Features from white noise to random walks; the first predicts the target."""
    shocks = random.standard_t(5, size=(features, assets, rows // assets))
    columns = [
        signal.lfilter([1], [1, -one], each) for one, each in zip(np.linspace(0, 1, features), shocks, strict=True)
    ]
    table = pd.DataFrame(np.reshape(columns, (features, rows)).T).add_prefix("x")
    asset, time = np.divmod(np.arange(rows), rows // assets)
    return table.assign(time=time, asset=asset, target=0.3 * table.x0 + random.normal(size=rows))


ROLES = {"time": "time", "entity": "asset", "target": "target", "label_delay": 1}


def run_wide(client: Client, options: argparse.Namespace) -> None:
    random, flagged = np.random.default_rng(options.seeds), []
    for rows in (120, 240, 600, 2400) * 2:
        table = honest_table(random, rows=rows, features=600)
        flagged.append(len(named(audit(client, client.upload_dataset(table), ROLES)).keys() & set(table)))
    print(f"\nColumns flagged in each of {len(flagged)} tables of 600 honest ones: {flagged}")


def run_speed(client: Client, options: argparse.Namespace) -> None:
    """The peer is the usual screen, a cross-validated tree on each feature, which is one check's worth of work."""
    print(f"\nThe whole audit, beside scikit-learn's tree on each feature (timed on {PEER_FEATURES} and scaled up)")
    for rows, features, assets in ((240, 10, 1), (780, 700, 1), (120_000, 100, 1), (120_000, 100, 500)):
        table = honest_table(np.random.default_rng(options.seeds), rows=rows, features=features, assets=assets)
        table = table.sort_values("time")
        table["x1"] = table.groupby("asset").target.transform(lambda target: target.rolling(21, center=True).mean())
        dataset = client.upload_dataset(table)
        seconds, result = timed(lambda dataset=dataset: audit(client, dataset, ROLES), repeats=3)
        peer_seconds, scores = timed(lambda table=table: tree_screen(table))
        peer_seconds *= features / PEER_FEATURES
        assert named(result) == {"future_targets": "violation", "x1": "violation"}
        assert rows < 1000 or result["strength"][0]["feature"] == scores.idxmax()
        print(
            f"{rows:>7,} x {features:<3} in {assets:>3} series: {seconds:6.2f} s, peer {peer_seconds:6.2f} s, "
            f"ratio {peer_seconds / seconds:4.1f}; the peer gives the leak an R² of {scores.x1:.2f}"
        )


def tree_screen(table: pd.DataFrame) -> pd.Series:
    tree, names = DecisionTreeRegressor(max_depth=5, min_samples_leaf=20), table.columns[:PEER_FEATURES]
    scores = [cross_val_score(tree, table[[name]], table.target, cv=TimeSeriesSplit(5)).mean() for name in names]
    return pd.Series(scores, names)


CASES = {"corpus": run_corpus, "wide": run_wide, "speed": run_speed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--seeds", nargs="+", type=int, default=[303, 304])
    parser.add_argument("--data", type=Path, default=PUBLIC_DATA)
    options = parser.parse_args()
    with running_service() as client, np.errstate(all="ignore"):
        for name in options.cases:
            CASES[name](client, options)


if __name__ == "__main__":
    main()
