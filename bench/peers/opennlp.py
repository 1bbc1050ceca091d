"""Compiles the OpenNLP peer against the system's jar."""

from pathlib import Path

from bench.measure import Command, run
from bench.workbench import Workbench

JAR = Path("/usr/share/java/opennlp-tools.jar")


def compile_opennlp_peer(bench: Workbench) -> Command:
    """Returns the command that starts OpenNlpPeer."""
    classes = bench.scratch / "classes"
    run(["javac", "-cp", JAR, "-d", classes, Path(__file__).parent / "maxent/OpenNlpPeer.java"])
    return ["java", "-Xmx4g", "-XX:+UseParallelGC", "-cp", f"{classes}:{JAR}", "OpenNlpPeer"]
