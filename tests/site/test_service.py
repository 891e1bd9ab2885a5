import os
import plistlib
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from django.conf import settings
from django.test import override_settings

from operations import environment, service
from operations.folders import StartError
from tests.support.server import natmem


def start_under(job, monkeypatch):
    """The check that a start makes, with the job's variables alone."""
    monkeypatch.setattr(os, "environ", job["EnvironmentVariables"])
    environment.require_what_the_service_needs()


def launchd_job():
    return plistlib.loads(service.launchd(["serve"]).encode())


def test_a_systemd_unit_runs_this_natmem_on_this_folder_and_not_without_its_secrets(tmp_path):
    secrets = {"NATMEM_BACKUP_PASSPHRASE": "sesame", "https_proxy": "ada:sesame@127.0.0.1:1"}
    done = natmem("service", "--host", "0.0.0.0", "--format", "systemd", **secrets)
    command = shlex.split(re.search(r"ExecStart=(.*)", done.stdout)[1])
    assert command[-5:] == ["serve", "--host", "0.0.0.0", "--port", "8000"]
    assert "sesame" not in done.stdout + done.stderr and "NATMEM_BACKUP_PASSPHRASE" in done.stderr
    assert "EnvironmentFile=/etc/natmem.env" in done.stdout

    unit = dict(re.findall(r'Environment="(\w+)=(.*)"', done.stdout))
    assert unit["NATMEM_DATA_DIR"] == str(settings.DATA_DIR)
    assert unit["NATMEM_REQUIRED_SECRETS"].split(",") == list(secrets)
    unit |= {"NATMEM_DATA_DIR": str(tmp_path / "data"), "NATMEM_REQUIRED_DISKS": ""}
    refused = subprocess.run([*command, "--help"], cwd="/", env=unit, capture_output=True, text=True)
    assert refused.returncode and "NATMEM_BACKUP_PASSPHRASE" in refused.stderr and not (tmp_path / "data").exists()
    assert subprocess.run([*command, "--help"], cwd="/", env=unit | secrets, capture_output=True).returncode == 0


def test_a_service_waits_for_the_backup_disk(tmp_path, monkeypatch):
    mounted = {tmp_path / "my usb"}
    monkeypatch.setattr(os.path, "ismount", lambda path: Path(path) in mounted)
    with override_settings(BACKUP_DIR=tmp_path / "my usb" / "natmem"):
        assert str(settings.BACKUP_DIR) in shlex.split(re.search("RequiresMountsFor=(.*)", service.systemd([]))[1])
        job = launchd_job()
    start_under(job, monkeypatch)
    mounted.clear()
    with pytest.raises(StartError, match="my usb, which is not mounted"):
        start_under(job, monkeypatch)


def test_a_launchd_job_starts_with_the_machine_as_this_account_and_not_without_its_secrets(monkeypatch):
    done = natmem("service", "--format", "launchd", NATMEM_BACKUP_PASSPHRASE="sesame")
    job = plistlib.loads(done.stdout.encode())
    assert job["KeepAlive"] and job["UserName"] and "bootstrap system /Library/LaunchDaemons/" in done.stderr
    with pytest.raises(StartError, match="NATMEM_BACKUP_PASSPHRASE"):
        start_under(job, monkeypatch)
