import os

import pytest

from workers.settings import load_settings

SECRET = "s" * 20


@pytest.fixture(autouse=True)
def backend(monkeypatch):
    monkeypatch.setenv("SIGNALPRINT_REDIS_URL", "redis://localhost")
    monkeypatch.setenv("SIGNALPRINT_STORAGE_URL", "storage")


def test_an_owner_may_have_several_tokens(monkeypatch):
    monkeypatch.setenv("SIGNALPRINT_TOKENS", f"ann:{SECRET}1, ann:{SECRET}2")
    settings = load_settings()
    assert settings.tokens == {f"{SECRET}1": "ann", f"{SECRET}2": "ann"}
    assert SECRET not in repr(settings)


@pytest.mark.parametrize("tokens", [SECRET, "ann:short", f"../ann:{SECRET}", f"ann:{SECRET},bob:{SECRET}"])
def test_unsound_tokens_stop_the_start_without_being_shown(monkeypatch, capsys, tokens):
    monkeypatch.setenv("SIGNALPRINT_TOKENS", tokens)
    with pytest.raises(SystemExit, match=str(os.EX_CONFIG)):
        load_settings()
    message = capsys.readouterr().err
    assert "SIGNALPRINT_TOKENS" in message
    assert SECRET not in message
