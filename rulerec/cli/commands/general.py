"""The commands that open the app, save a model, list the methods and fetch data."""

# ruff: noqa: PLC0415

import json
import os
from pathlib import Path
from typing import Annotated, Literal

import typer

import rulerec as rr
from rulerec.cli import inputs, terminal
from rulerec.cli.commands.shared import command, serve_app
from rulerec.cli.options import Data, OneMethod, Reading, Settings, given, option, switch
from rulerec.cli.output import Output, check_suffix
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
        inputs.open_data(Data(data), reading, None)  # a question is better asked here than in every browser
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
    from rulerec.cli import models
    from rulerec.models import registry

    check_suffix(output, "fit writes a model file, and recommend writes the lists", ".rulerec")
    source = inputs.open_data(data, reading, output, settings.rules)
    model = models.fitted(source, method, settings)
    # Whether --suggest chose any of its settings, now or when its model file was made.
    rr.save(model, output, suggested=type(model) is rr.NRR and (settings.suggest or source.suggested))
    ratings, words = model.ratings, model.ratings.words
    terminal.note(
        f"Saved {registry.title_of(model)} to {output}, with all the data of {source.name}: "
        f"{words.count_users(ratings.n_users)} and {words.count_items(ratings.n_items)}."
    )


@command
def methods(out: Output) -> None:
    """List the methods that --method takes."""
    import pandas as pd

    from rulerec.models import registry

    rows = [(method.key, method.title, method.description) for method in registry.METHODS.values()]
    out.emit([pd.DataFrame(rows, columns=["method", "title", "description"])], pd.DataFrame)


@command
def fetch(
    name: Annotated[Literal["ml-100k", "ml-1m"], typer.Argument(help="The data set.")],
    folder: Annotated[Path | None, option("Where to put it. By default, your user cache.")] = None,
) -> None:
    """Download a MovieLens data set, and print the folder to pass to the other commands."""
    print(rr.fetch(name, folder))
