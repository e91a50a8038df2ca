"""moodline doctor"""

from pathlib import Path

import typer

from moodline.cli.options import ConfigFile, DomainPath, Project


def doctor(folder: Project = Path(), config: ConfigFile = None, domain: DomainPath = None) -> None:
    """Find what is wired wrongly in a Rasa project. Exits with 1 if there is a fault."""
    from moodline.wiring.checks import examine
    from moodline.wiring.files import RasaFiles

    findings = sorted(examine(RasaFiles(folder, config, domain)), key=lambda finding: not finding.is_fault)
    for is_fault, text in findings:
        typer.echo(f"{typer.style('Fault', fg='red') if is_fault else 'Note'}: {text}")
    if any(finding.is_fault for finding in findings):
        raise typer.Exit(1)
    typer.echo("No faults.")
