"""``learn`` on the corpus and on Tomita's languages. Run: python -m benchmarks.learning"""

import time
from statistics import mean, stdev

import hardwire as hw
from tests import corpus

SEEDS = range(20)


def main() -> None:
    print(f"file, distinct words, states, then over {len(SEEDS)} random fifths that are held out:")
    print("the accuracy and its standard deviation, that of the commoner label, and CPU s for each")
    for entry in corpus.entries("sample"):
        sample, began = hw.Sample.read(corpus.ROOT / entry["file"]), time.process_time()
        reports = [hw.learn(sample, report=True, seed=seed) for seed in SEEDS]
        seconds = (time.process_time() - began) / len(SEEDS)
        accuracies = [report.accuracy for report in reports]
        print(
            f"{entry['file']:30} {reports[0].words:4} {len(reports[0].machine.states):3} "
            f"{mean(accuracies):4.0%} {stdev(accuracies):4.0%} "
            f"{mean(report.baseline for report in reports):4.0%} {seconds:5.2f}",
            flush=True,
        )
    print(f"\nOf {len(SEEDS)} samples of 2,000 words, how many give exactly the language")
    for number in range(1, 8):
        target = hw.catalog.get(f"tomita{number}")
        learned = (hw.learn(hw.sample(target, 2000, seed=seed)) for seed in SEEDS)
        exact = sum(machine.counterexample(target) is None for machine in learned)
        print(f"tomita{number} {exact}", flush=True)


if __name__ == "__main__":
    main()
