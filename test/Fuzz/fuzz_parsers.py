"""Runs the libFuzzer targets, and tells Mask's faults from upstream's.

See docs/development.md.
"""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import corpus

# Deep nesting overflows the stack of upstream's parser, and long inputs are slow.
MAX_BYTES = {"ir": 2048, "options": 200, "arguments": 200}
LIMITS = ["-timeout=120", "-rss_limit_mb=4096", "-malloc_limit_mb=2048"]
# MLIR's libraries have no frame pointers, which the fast unwinder needs.
WHOLE_STACKS = "ASAN_OPTIONS=fast_unwind_on_malloc=0:malloc_context_size=100"


def run(*command: str | Path, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, input=stdin, capture_output=True, check=False)


def command_lines() -> list[str]:
    files = [*corpus.ROOT.glob("docs/*.md"), *corpus.ROOT.glob("test/**/*.mlir")]
    files += corpus.ROOT.glob("test/**/*.test")
    texts = (re.sub(r"\\\n.*?RUN:", "", file.read_text()) for file in sorted(files))
    return [line for text in texts for line in text.splitlines() if "--" in line]


def ir_seeds() -> Iterator[bytes]:
    yield from (file.read_bytes() for file in sorted(corpus.ROOT.glob("test/**/*.mlirbc")))
    yield from (text.encode() for _, text in corpus.all_modules() if "mask." in text)


def options_seeds() -> Iterator[bytes]:
    for line in command_lines():
        for name, quoted, plain in re.findall(r"--([\w-]+)=(?:'([^']*)'|(\S+))", line):
            if name == "options":
                name = "mask-lower-to-nvvm" if "chip=" in line else "mask-lower-to-vector"
            if "mask" in name:
                yield f"{name}{{{quoted or plain}}}".encode()
    reference = (corpus.ROOT / "docs/pass-reference.md").read_text()
    for name, section in re.findall(r"^### `-(\S+)`(.*?)(?=^### |\Z)", reference, re.M | re.S):
        for option in re.findall(r"^-([\w-]+) +:", section, re.M):
            yield f"{name}{{{option}=1}}".encode()


def arguments_seeds() -> Iterator[bytes]:
    for line in command_lines():
        flags = re.findall(r"(--(?:arg|sizes|data)=)(?:'([^']*)'|(\S*))", line)
        if flags:
            yield "\n".join("".join(flag) for flag in flags).replace("%%", "%").encode()


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "ir": ir_seeds,
    "options": options_seeds,
    "arguments": arguments_seeds,
}


def write_seeds(folder: Path, seeds: list[bytes]) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    files = {folder / hashlib.sha1(seed).hexdigest(): seed for seed in seeds}
    for file, seed in files.items():
        file.write_bytes(seed)
    return sorted(files)


def other_forms(build: Path, seeds: list[bytes]) -> list[bytes]:
    """Modules in the generic form, where a verifier sees what no parser would build, and a few
    as bytecode."""
    done = run(
        build / "bin/mask-opt",
        "--split-input-file",
        "--mlir-print-op-generic",
        "--mlir-print-local-scope",
        stdin=b"// -----\n".join(seed for seed in seeds if b"\0" not in seed),
    )
    generic = [text for text in done.stdout.split(b"// -----\n") if text.strip()]
    return generic + [
        run(build / "bin/mask-opt", "--strip-debuginfo", "--emit-bytecode", stdin=text).stdout
        for text in generic[::40]
    ]


def write_dictionary(file: Path, seeds: list[bytes]) -> None:
    words = set(Path(__file__).with_name("Inputs").joinpath("words.txt").read_text().splitlines())
    for seed in seeds:
        words.update(re.findall(r"(?<![\w%@])[!#+]?[a-z][\w.-]{2,40}=?", seed.decode("latin-1")))
    file.write_text("".join(f'"{word}"\n' for word in sorted(words) if word.isascii()))


def is_upstream_fault(build: Path, finding: Path, report: str) -> bool:
    """Whether a module also fails without any of Mask's code."""
    # Later stacks of a report tell where the memory came from.
    first = re.search(r"(^ +#\d+ .*\n)+", report, re.M)
    stack = first[0].replace("mask::fuzz", "") if first else ""
    if "mask::" in stack:
        return False
    if "parseSourceString" in stack and "expectRoundTrips" not in stack:
        return True
    generic = run("timeout", "60", build / "bin/mask-opt", finding, "--mlir-print-op-generic")
    stock = ["mlir-opt", "--allow-unregistered-dialect", "--canonicalize", "--verify-roundtrip"]
    return (
        generic.returncode == 0
        and run("timeout", "60", *stock, stdin=generic.stdout).returncode != 0
    )


def fuzz(build: Path, target: str, minutes: float) -> int:
    """Returns the number of faults of Mask's own."""
    program = build / f"test/Fuzz/mask-fuzz-{target}"
    work = build / "fuzz" / target
    seeds = list(SEEDS[target]())
    if target == "ir":
        seeds += other_forms(build, seeds)
    shutil.rmtree(work / "seeds", ignore_errors=True)
    write_seeds(work / "seeds", [seed for seed in seeds if len(seed) <= MAX_BYTES[target]])
    write_dictionary(work / "dictionary", seeds)
    for folder in ("corpus", "findings", "unrepeated", "upstream"):
        (work / folder).mkdir(exist_ok=True)

    # In a child process, so that the run goes on after a fault.
    flags = ["-fork=1", "-ignore_crashes=1", "-ignore_ooms=1", "-ignore_timeouts=1", *LIMITS]
    flags += [f"-max_total_time={max(round(minutes * 60), 1)}", f"-max_len={MAX_BYTES[target]}"]
    flags += ["-dict=dictionary", "-artifact_prefix=findings/", "-close_fd_mask=3"]
    # Few mutations in a row leave an input valid.
    flags += ["-mutate_depth=2", "-print_funcs=0"]
    if minutes > 0:
        with (work / "log").open("w") as log:
            subprocess.run(
                [program, *flags, "corpus", "seeds"],
                cwd=work,
                env=os.environ | {"ASAN_OPTIONS": "symbolize=0"},
                stderr=log,
                check=False,
            )
    progress = re.findall(r"^#(\d+): cov: (\d+)", (work / "log").read_text("latin-1"), re.M)
    if not progress:
        sys.exit(f"{program} has not run; see {work / 'log'}")

    faults = 0
    for finding in sorted((work / "findings").iterdir()):
        # An alarm that goes off inside the slow unwinder shows no stack.
        unwinder = [] if finding.name.startswith("timeout") else ["env", WHOLE_STACKS]
        done = run(*unwinder, program, *LIMITS, finding)
        report = done.stderr.decode("latin-1")
        if done.returncode == 0:
            kept = finding.rename(work / "unrepeated" / finding.name)
            print(f"{kept}: passes when it runs alone")
        elif target == "ir" and is_upstream_fault(build, finding, report):
            finding.rename(work / "upstream" / finding.name)
        else:
            faults += 1
            summary = re.search(r"(LLVM ERROR|Assertion|runtime error|SUMMARY).*", report)
            print(f"{finding}: {summary[0] if summary else 'fails'}")
    print(
        f"{target}: {progress[-1][0]} inputs, {progress[-1][1]} edges, {faults} faults in Mask, "
        f"{len(list((work / 'upstream').iterdir()))} upstream"
    )
    return faults


def replay(build: Path, target: str, count: int) -> int:
    """Runs some seeds, which needs no libFuzzer. Returns the exit status."""
    seeds = write_seeds(build / "fuzz" / target / "replayed", list(SEEDS[target]()))[:count]
    done = subprocess.run([build / f"test/Fuzz/mask-fuzz-{target}", *seeds], check=False)
    print(f"{target}: replayed {len(seeds)} seeds")
    return done.returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build directory")
    parser.add_argument("--target", action="append", choices=SEEDS, help="default: all, in turn")
    parser.add_argument(
        "--minutes", type=float, default=1, help="for each target; 0 only retries the findings"
    )
    parser.add_argument("--replay", type=int, metavar="N", help="only run N seeds of each target")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    failures = [
        replay(build, target, arguments.replay)
        if arguments.replay
        else fuzz(build, target, arguments.minutes)
        for target in arguments.target or SEEDS
    ]
    return int(any(failures))


if __name__ == "__main__":
    sys.exit(main())
