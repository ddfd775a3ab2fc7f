import asyncio
import base64
import datetime
import socket
import ssl
from ipaddress import ip_address, ip_network

import pytest
from aiohttp import web
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from studio.lib import addresses
from studio.lib.loop import wait_for
from tests.bots.http.shapes import KEY
from tests.support.suites import bot_data, case, suite, turn


def fine(_):
    return {"replies": ["Fine"]}


@pytest.mark.parametrize(
    "host",
    [
        *("169.254.169.254", "169.254.0.1", "fe80::1%eth0", "fd00:ec2::254", "100.100.100.200", "168.63.129.16"),
        *("::ffff:169.254.169.254", "::ffff:a9fe:a9fe", "::a9fe:a9fe", "64:ff9b::a9fe:a9fe", "2002:a9fe:a9fe::1"),
        "Metadata.Google.Internal.",
    ],
)
def test_link_local_and_metadata_addresses_are_known_in_every_form(host):
    assert addresses.is_refused(host)


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "10.0.0.5", "192.168.1.9", "fd12::1", "::ffff:10.0.0.5", "bot"])
def test_loopback_and_private_addresses_are_not_refused(host):
    assert not addresses.is_refused(host)


@pytest.fixture
def resolver(monkeypatch):
    """Every name leads to loopback."""
    real = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **more: real("127.0.0.1", *rest, **more))


@pytest.mark.parametrize("host", ["bot.test", "127.0.0.1", "[::ffff:127.0.0.1]"])
@pytest.mark.parametrize("by_proxy", [False, True])
def test_nothing_is_sent_to_a_refused_address(serve, talk, resolver, monkeypatch, host, by_proxy):
    # Loopback plays the refused address, so that a broken guard reaches only this test's own server.
    monkeypatch.setattr(addresses, "REFUSED_NETWORKS", [ip_network("127.0.0.1")])
    bot = serve(fine)
    fault = talk(bot, url=f"http://{host}:{bot.port}/", proxy=bot.url if by_proxy else None).fault
    assert f"at {host}:{bot.port}: it is a link-local or cloud metadata address" in fault
    assert bot.received == []


def test_a_proxy_gets_the_request_with_its_password_which_is_never_stored(serve, talk, resolver, stored):
    proxy, bot = serve(fine), serve(fine)
    assert talk(bot, proxy=f"http://me:{KEY}@127.0.0.1:{proxy.port}").code == 0
    [sent] = proxy.received
    assert (sent.headers["Host"], bot.received) == (f"127.0.0.1:{bot.port}", [])
    assert base64.b64decode(sent.headers["Proxy-Authorization"][6:]).decode() == f"me:{KEY}"
    assert KEY not in stored()


@pytest.fixture
def secure_bot(serve, tmp_path):
    """A bot whose certificate comes from nobody that the system trusts."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Test authority")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
        .public_bytes(serialization.Encoding.PEM)
    )
    private = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (tmp_path / "bot.pem").write_bytes(certificate + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "bot.pem")
    bot = serve(fine, ssl_context=context)
    bot.ca = certificate.decode()
    return bot


def test_an_own_authority_is_trusted_only_once_it_is_given(secure_bot, talk):
    assert "could not be reached securely" in talk(secure_bot).fault
    assert secure_bot.received == []
    assert talk(secure_bot, ca=secure_bot.ca).said == [["Fine"]]


def test_https_goes_through_a_tunnel_and_the_bot_never_sees_the_proxys_password(secure_bot, talk, monkeypatch):
    asked = []

    async def pour(reader, writer):
        while data := await reader.read(10_000):
            writer.write(data)
        writer.close()

    async def tunnel(reader, writer):
        asked.append((await reader.readuntil(b"\r\n\r\n")).decode())
        bot_reader, bot_writer = await asyncio.open_connection("127.0.0.1", secure_bot.port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(pour(reader, bot_writer), pour(bot_reader, writer), return_exceptions=True)

    proxy = wait_for(asyncio.start_server(tunnel, "127.0.0.1"))
    monkeypatch.setenv("PAIR", "me:word")
    address = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
    finished = talk(secure_bot, ca=secure_bot.ca, proxy=address, proxy_auth_env="PAIR")
    proxy.get_loop().call_soon_threadsafe(proxy.close)
    assert finished.code == 0
    assert f"Proxy-Authorization: Basic {base64.b64encode(b'me:word').decode()}" in asked[0]
    assert "Proxy-Authorization" not in secure_bot.received[0].headers


def test_a_proxy_that_refuses_a_tunnel_is_named(secure_bot, serve, talk):
    assert "the proxy answered 407" in talk(secure_bot, proxy=serve(lambda _: web.Response(status=407)).url).fault


def test_a_run_keeps_to_its_bots_rate_and_the_wait_is_not_reply_time(serve, run):
    bot = serve(fine)
    finished = run(suite(bot_data(bot, requests_per_minute=60), case("Test", turn("a"), turn("b", {"exact": "Fine"}))))
    assert finished.code == 0
    assert finished.report["seconds"] - finished.tests[0]["turns"][1]["seconds"] >= 0.99


def test_a_provider_has_a_proxy_and_a_rate_too(serve, run):
    verdict = {"content": '{"reasoning": "It is.", "quote": "Fine", "passed": true}'}
    proxy, model = serve(lambda _: {"choices": [{"message": verdict, "finish_reason": "stop"}]}), serve(fine)
    provider = {"name": "Paced", "kind": "openai", "model": "m", "url": f"{model.url}/v1", "proxy": proxy.url}
    test = case("Test", turn("a", {"semantic": "Is it fine?"}, {"semantic": "Is it short?"}))
    finished = run(suite(serve(fine), test, providers=[provider | {"requests_per_minute": 60}]))
    assert (finished.code, len(proxy.received), model.received) == (0, 2, [])
    assert finished.report["seconds"] >= 0.99
