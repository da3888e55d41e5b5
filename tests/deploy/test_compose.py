"""What the Compose deployment promises, read from its files. No Docker is needed."""

import re
import stat

import pytest
import yaml

from deploy.credentials import ensure_credentials
from deploy.processes import REPOSITORY

TEXT = (REPOSITORY / "docker-compose.yml").read_text()
SERVICES = yaml.safe_load(TEXT)["services"]
DOCKERFILE = (REPOSITORY / "Dockerfile").read_text()


@pytest.mark.parametrize("name", SERVICES)
def test_a_service_is_unprivileged_checked_and_published_on_loopback_alone(name):
    service = SERVICES[name]
    assert service["user"] not in ("root", "0", 0)
    assert service["cap_drop"] == ["ALL"]
    assert not {"privileged", "network_mode"} & set(service)
    assert service["restart"] == "no" or service["healthcheck"]["test"]
    assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))


def test_every_secret_is_required_and_generated(tmp_path):
    required = r"\$\{\w+:\?[^}]*\}"
    settings = {k: v for s in SERVICES.values() for k, v in s["environment"].items()}
    secrets = [v for k, v in settings.items() if re.search("(PASSWORD|SECRET|KEY|AUTH)$", k)]
    secrets += [found[1] for v in settings.values() if (found := re.search("//.*?:(.*)@", v))]
    assert len(secrets) >= 8
    assert [secret for secret in secrets if not re.fullmatch(required, secret)] == []
    assert set(re.findall(r"\$\{(\w+):\?", TEXT)) == set(ensure_credentials(tmp_path / ".env"))


def test_celery_is_opt_in():
    assert {name for name, s in SERVICES.items() if "profiles" in s} == {"redis", "worker"}
    assert SERVICES["scheduler"]["environment"]["AIRFLOW__CORE__EXECUTOR"].endswith(
        ":-LocalExecutor}"
    )


def test_data_lives_on_a_volume_that_the_images_user_owns():
    for service in (service for service in SERVICES.values() if "build" in service):
        assert service["environment"]["AQDR_DATA_DIR"].endswith(":-/var/lib/aqdr}")
        assert "data:/var/lib/aqdr" in service["volumes"]
    assert re.search(r"install -d -o airflow .*/var/lib/aqdr\nUSER airflow\n", DOCKERFILE)


def test_the_image_is_sent_what_it_copies_and_nothing_else():
    copied = {
        word for line in re.findall(r"^COPY (.*) ", DOCKERFILE, re.M) for word in line.split()
    }
    rules = (REPOSITORY / ".dockerignore").read_text().splitlines()
    assert "*" in rules
    assert {rule[1:] for rule in rules if rule.startswith("!")} == copied
    assert [name for name in copied if not (REPOSITORY / name).exists()] == []


def test_credentials_are_private_random_and_kept(tmp_path):
    path = tmp_path / ".env"
    path.write_text("AQDR_METHOD=svt\nPOSTGRES_PASSWORD=mine")
    first = ensure_credentials(path)
    assert first["POSTGRES_PASSWORD"] == "mine"
    assert path.read_text().startswith("AQDR_METHOD=svt\nPOSTGRES_PASSWORD=mine\n")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert ensure_credentials(path) == first
    assert not set(first.values()) & set(ensure_credentials(tmp_path / "other").values())


def test_the_image_s_user_can_read_whatever_was_copied_in():
    copied = re.findall(r"COPY \S+ (/opt/aqdr/\w+)", DOCKERFILE)
    assert "/opt/aqdr/certificates" in copied
    assert DOCKERFILE.index("chmod -R a+rX /opt/aqdr") > max(map(DOCKERFILE.index, copied))
