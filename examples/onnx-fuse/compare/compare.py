"""Checks onnx-fuse under onnxruntime, and measures it beside onnxruntime's transformer optimiser."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from huggingface_hub import hf_hub_download

MODEL = ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
MOST_OPERATIONS = 46
TOLERANCE = {"float16": 2e-2}
DEFAULT_TOLERANCE = 1e-4
# Batch sizes and lengths.
SIZES = [(3, 7), (1, 1), (5, 5), (4, 24)]
PEER = """
import sys
from onnxruntime.transformers.optimizer import optimize_model
optimize_model(sys.argv[1], "bert", num_heads=12, hidden_size=384, opt_level=0).save_model_to_file(sys.argv[2])
"""


def session(path, optimised=False):
    """Unoptimised, onnxruntime runs the graph as it is written, and so does no fusing of its own."""
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    if not optimised:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    return ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def inputs(model, batch, length, any_padding=False):
    """Random inputs. Rows are padded on the right, or with `any_padding` also on the left and whole."""
    random, feed = np.random.default_rng(batch), {}
    for value in model.get_inputs():
        free = [batch] + [length] * len(value.shape)
        shape = [size if isinstance(size, int) else other for size, other in zip(value.shape, free)]
        element = value.type.removeprefix("tensor(").removesuffix(")").upper()
        element = onnx.helper.tensor_dtype_to_np_dtype(onnx.TensorProto.DataType.Value(element))
        if "mask" in value.name:
            data = np.arange(shape[1]) < random.integers(1, shape[1] + 1, (shape[0], 1))
            if any_padding:
                data[1:2] = data[1:2, ::-1]
                data[3:4] = False
        elif np.issubdtype(element, np.floating):
            data = random.standard_normal(shape)
        else:
            data = random.integers(0, 100 if value.name == "input_ids" else 2, shape)
        feed[value.name] = np.asarray(data).astype(element)
    return feed


def error(original, fused, any_padding=True):
    """The largest difference between the outputs, as a multiple of the tolerance, and as it is."""
    before, after = session(original), session(fused)
    for listed in ("get_inputs", "get_outputs"):
        names = [[value.name for value in getattr(it, listed)()] for it in (before, after)]
        assert names[0] == names[1], names
    worst = (0.0, 0.0)
    for size in SIZES:
        feed = inputs(before, *size, any_padding)
        for old, new in zip(before.run(None, feed), after.run(None, feed), strict=True):
            assert (old.shape, old.dtype) == (new.shape, new.dtype)
            gaps = np.abs(old.astype(float) - new.astype(float))
            gaps = np.where(np.isnan(old) & np.isnan(new), 0, np.nan_to_num(gaps, nan=np.inf))
            gap = gaps.max(initial=0)
            worst = max(worst, (gap / TOLERANCE.get(old.dtype.name, DEFAULT_TOLERANCE), gap))
    return worst


def operations(path):
    nodes = onnx.load(path, load_external_data=False).graph.node
    return Counter(node.op_type for node in nodes if node.op_type != "Constant")


def median_seconds(jobs, rounds):
    """The jobs take turns, so that other load on the machine falls on all alike."""
    times = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(all) for name, all in times.items()}


def command(*words):
    return lambda: subprocess.run(words, check=True, stdout=subprocess.DEVNULL)


def check_model(tool, path, folder):
    fused = folder / "fused.onnx"
    command(tool, path, fused)()
    excess, gap = error(path, fused)
    before, after = operations(path), operations(fused)
    new = ", ".join(f"{count} {name}" for name, count in (after - before).items())
    verdict = "ok" if excess <= 1 else "FAILED"
    print(f"{verdict:7}{path.stem:36}{before.total():4} ->{after.total():4}  {gap:.0e}  {new}")
    return excess <= 1


def check_minilm(tool, folder, rounds):
    original = hf_hub_download(*MODEL)
    paths = {"original": original, "onnx-fuse": folder / "fused.onnx", "onnxruntime": folder / "peer.onnx"}
    commands = {
        "onnx-fuse": command(tool, original, paths["onnx-fuse"]),
        "onnxruntime": command(sys.executable, "-c", PEER, original, paths["onnxruntime"]),
    }
    fusing = median_seconds(commands, rounds)
    onnx.checker.check_model(paths["onnx-fuse"], full_check=True)
    errors = {name: error(original, paths[name]) for name in commands}
    right_padded = {name: error(original, paths[name], any_padding=False) for name in commands}
    counts = {name: operations(path).total() for name, path in paths.items()}
    sessions = {name: session(path, optimised=True) for name, path in paths.items()}
    feed = inputs(sessions["original"], 3, 128)
    runs = {name: lambda it=it: it.run(None, feed) for name, it in sessions.items()}
    running = median_seconds(runs, 5 * rounds)

    print(f"\n{MODEL[0]}, onnxruntime {ort.__version__}")
    print(f"{'':12}{'operations':>11}{'right-padded':>14}{'any padding':>13}{'command':>10}{'run':>10}")
    for name in paths:
        made = ""
        if name in commands:
            made = f"{right_padded[name][1]:14.1e}{errors[name][1]:13.1e}{fusing[name]:8.2f} s"
        print(f"{name:12}{counts[name]:11}{made:37}{running[name] * 1000:7.0f} ms")
    return counts["onnx-fuse"] <= MOST_OPERATIONS and max(errors["onnx-fuse"], right_padded["onnx-fuse"])[0] <= 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", help="the onnx-fuse program")
    parser.add_argument("models", nargs="*", type=Path, help="models to check")
    parser.add_argument("--rounds", type=int, default=1, help="how often to time MiniLM; 0 leaves it out")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        results = [check_model(arguments.tool, path, Path(folder)) for path in arguments.models]
        if arguments.rounds:
            results.append(check_minilm(arguments.tool, Path(folder), arguments.rounds))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
