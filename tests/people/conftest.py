import email
import email.policy
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from aiosmtpd.controller import Controller
from django.db import connection
from django.test import Client

from benchmarks.studio import free_port
from studio.accounts.models import AuditEntry, Role
from tests.support.browser import PASSWORD


class Inbox(list):
    refused = ()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "450 Mailbox busy"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def inbox(settings):
    """What a real mail server on loopback has received."""
    received = Inbox()
    server = Controller(received, hostname="127.0.0.1", port=free_port())
    server.start()
    settings.CAN_SEND_MAIL, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.hostname, server.port
    yield received
    server.stop()


@pytest.fixture
def author(sign_in):
    client = sign_in(Role.AUTHOR)
    client.user.set_password(PASSWORD)
    client.user.save()
    client.force_login(client.user)
    return client


def link_in(text):
    return re.search(r"http\S+/welcome/#[\w-]+", text)[0]


def use(link, client=None, **typed):
    data = {"secret": link.partition("#")[2], "chosen": 1, "name": "Newcomer", "password": "a new long password"}
    return (client or Client()).post("/welcome/", data | typed)


def try_password(person, password=PASSWORD, **environ):
    return Client().post("/sign-in/", {"username": person.email, "password": password}, **environ)


def is_signed_in(client):
    return client.get("/").status_code == 200


def edit(admin, person, **changes):
    fields = {"name": person.name, "email": person.email, "role": person.role, "is_active": "on"}
    return admin.post(f"/team/{person.pk}/", fields | changes)


def trail():
    return [f"{entry.who} {entry.text}" for entry in AuditEntry.objects.order_by("pk")]


def at_once(*actions):
    barrier = threading.Barrier(len(actions))

    def act(action):
        try:
            barrier.wait()
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(act, actions))
