import json

import click
import pytest
from click.testing import CliRunner

import hmmcore
from hmmcore.errors import SettingsError
from tagbeam.cli.beam_flags import BeamCommand


@click.command(cls=BeamCommand)
@click.argument("inputs", nargs=-1)
@click.option("-m")
def echo(inputs, m, flags):
    click.echo(json.dumps([inputs, flags]))


def test_beams_options_are_told_from_inputs():
    line = "a --runner Flink b --streaming c -m x --job_name=n - --parallelism 2"
    assert json.loads(CliRunner().invoke(echo, line).stdout) == [
        ["a", "b", "c", "-"],
        ["--runner", "Flink", "--streaming", "--job_name=n", "--parallelism", "2"],
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tag a.tok -m m --overwite", "--overwrite"),
        ("tag a.tok --modle m", "--modle"),
        ("train a.pos -o m --runer=Flink", "--runner"),
        ("train a.pos -o m -x", "-x"),
        ("train a.pos -o m --checkpointing_interval 5", "--checkpointing_interval"),
        ("train a.pos -o m --runner Flink --paralelism 2", "--parallelism"),
        ("stream --watch a.tok b.tok -m m -o o", "in quotes"),
        ("train a.pos -o m --direct_num_workers two", "invalid int value"),
        ("train a.pos -o m --runner", "expected one argument"),
        ("train a.pos -o m --format nosuch", "nosuch"),
        ("train -o m", "at least one input"),
        ("train - -o m", "standard input"),
        ("tag a.tok -m m --runner FlinkRunner", "Pass -o"),
    ],
)
def test_wrong_usage_exits_2_and_names_the_cause(cli, line, message):
    assert message in cli(*line.split(), code=2).stderr


def test_options_of_a_java_job_server_are_left_for_it_to_judge():
    line = "a --checkpointing_interval 500 b --object_reuse=true c --runner FlinkRunner"
    assert json.loads(CliRunner().invoke(echo, line).stdout) == [
        ["a", "b", "c"],
        ["--checkpointing_interval", "500", "--object_reuse=true", "--runner", "FlinkRunner"],
    ]


def test_a_command_names_the_flag_where_python_names_the_argument(cli, tmp_path):
    with pytest.raises(SettingsError, match=r"`strategy` means nothing.*`preset='paper'`"):
        hmmcore.Settings(strategy="A")
    said = cli("train", tmp_path, "-o", "m", "--strategy", "A", code=2).stderr
    assert (
        "--strategy means nothing for the default preset. Leave it out, or add --preset paper."
        in said
    )
