"""The commands that open the app, save a model, list the methods and fetch data."""

# The library takes a second to import, so each command imports it when it runs.
# ruff: noqa: PLC0415

import json
import os
from pathlib import Path
from typing import Annotated, Literal

import typer

import rulerec as rr
from rulerec.cli import destination, terminal
from rulerec.cli.commands.shared import (
    OneMethod,
    command,
    open_data,
    serve_app,
)
from rulerec.cli.options import Data, Output, Reading, Settings, given, option, switch
from rulerec.core.errors import SettingError


@command
def app(
    data: Annotated[
        Path | None, typer.Argument(help="Data or a saved model to open on.", metavar="FILE")
    ] = None,
    *,
    reading: Reading,
    port: Annotated[int | None, option("By default, the first free one from 8501.", min=1, max=65535)] = None,
    browser: Annotated[bool, switch("Open a browser window, where there is a desktop.")] = True,
) -> None:
    """Open the app, on this machine only."""
    if data and data.exists() and not (data.is_file() or data.is_dir()):
        raise SettingError("The app reads its file more than once, so it cannot use a pipe. Save it first.")
    if data or given(reading):
        open_data(Data(data), reading, None)  # a question is better asked here than in every browser
    if data:
        served = {"path": str(data.absolute()), "options": reading.arguments()}
        os.environ["RULEREC_DATA"] = json.dumps(served)
    options = [f"--server.port={port}"] if port else []
    if not browser:
        options.append("--server.headless=true")
    serve_app(options)


@command
def fit(
    data: Data,
    reading: Reading,
    settings: Settings,
    output: Annotated[Path, option("Such as shop.rulerec.", "--output", "-o", metavar="FILE")],
    method: OneMethod = None,
) -> None:
    """Save data, settings and business rules as one file, which every command and the app open."""
    destination.check_suffix(output, "fit writes a model file, and recommend writes the lists", ".rulerec")
    source = open_data(data, reading, output, settings.rules)
    from rulerec.cli import models
    from rulerec.models import registry

    model = models.fitted(source, method, settings)
    rr.save(model, output, suggested=models.rests_on_a_suggestion(source, model, settings))
    ratings, words = model.ratings, model.ratings.words
    terminal.note(
        f"Saved {registry.title_of(model)} to {output}, with all the data of {source.name}: "
        f"{words.count_users(ratings.n_users)} and {words.count_items(ratings.n_items)}."
    )


@command
def methods(out: Output) -> None:
    """List the methods that --method takes."""
    destination.check_table(out)
    from rulerec.cli import models, results

    results.emit([models.table_of_methods()], out, lambda table: table)


@command
def fetch(
    name: Annotated[Literal["ml-100k", "ml-1m"], typer.Argument(help="The data set.")],
    folder: Annotated[Path | None, option("Where to put it. By default, your user cache.")] = None,
) -> None:
    """Download a MovieLens data set, and print the folder to pass to the other commands."""
    print(rr.fetch(name, folder))
