import sys
from typing import Any

from django.core.management.base import CommandParser

from natmem_site.management.base import NatmemCommand
from operations import service

SYSTEMD_STEPS = """
Save this as /etc/systemd/system/natmem.service, and run:
    sudo systemctl enable --now natmem
`journalctl -u natmem` then shows what natmem prints."""
LAUNCHD_STEPS = f"""
Save this as /Library/LaunchDaemons/{service.LABEL}.plist, so that it starts before anyone logs in, and run:
    sudo chown root /Library/LaunchDaemons/{service.LABEL}.plist
    sudo chmod 600 /Library/LaunchDaemons/{service.LABEL}.plist
    sudo launchctl bootstrap system /Library/LaunchDaemons/{service.LABEL}.plist"""


class Command(NatmemCommand):
    help = "Print a systemd or launchd unit that keeps natmem running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("role", nargs="?", choices=["serve", "web", "worker"], default="serve")
        parser.add_argument("--host", default="127.0.0.1", help="as for `natmem serve`")
        parser.add_argument("--port", type=int, default=8000, help="as for `natmem serve`")
        own = "launchd" if sys.platform == "darwin" else "systemd"
        parser.add_argument("--format", choices=["systemd", "launchd"], default=own, help="default: %(default)s")

    def handle(self, *, role: str, host: str, port: int, **options: Any) -> None:
        arguments = [role] if role == "worker" else [role, "--host", host, "--port", str(port)]
        is_systemd = options["format"] == "systemd"
        self.stdout.write(service.systemd(arguments) if is_systemd else service.launchd(arguments))
        self.stderr.write(SYSTEMD_STEPS if is_systemd else LAUNCHD_STEPS, str)
        if secrets := service.secret_names():
            place = f"{service.SECRETS_FILE}, as NAME=value" if is_systemd else "the file's EnvironmentVariables"
            self.stderr.write(f"Left out as secret: {', '.join(secrets)}. Put them in {place}, with mode 600.", str)
            self.stderr.write("The service does not start without them.", str)
