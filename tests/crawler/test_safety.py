"""The address rule is tested as a pure function. Whole crawls name only this test's own loopback servers."""

import gzip
import ssl
from datetime import UTC, datetime, timedelta

import psutil
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from catalog.models import Item
from crawler.fetching.addresses import PRIVATE_NETWORKS, AddressPolicy
from crawler.models import Limit, RunState
from crawler.reasons import Reason
from tests.crawler.sites import answer, photo, redirect

PUBLIC = ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"]
PRIVATE = ["127.0.0.1", "10.1.2.3", "172.31.0.1", "192.168.1.1", "100.64.0.1", "::1", "fd12::1"]
WRAPPED = ["::ffff:127.0.0.1", "64:ff9b::10.0.0.1", "2002:c0a8:101::"]
NEVER = ["169.254.1.1", "fe80::1%1", "::ffff:169.254.1.1", "0.0.0.0", "::", "224.0.0.1", "255.255.255.255"]


@pytest.mark.parametrize("address", PUBLIC + PRIVATE + WRAPPED + NEVER)
def test_the_address_rule(address):
    assert AddressPolicy().permits(address) == (address in PUBLIC)
    assert AddressPolicy(PRIVATE_NETWORKS).permits(address) == (address not in NEVER)


def reasons(run):
    return {event.url.rpartition("/")[2]: event.reason for event in run.events.all()}


def test_no_link_redirect_or_dns_answer_leads_to_a_private_address(serve, crawl, resolve, settings, tmp_path):
    settings.CBIRD_CRAWL_NETWORKS = ["127.0.0.1/32"]
    inner = serve({}, address="127.0.0.2")
    port = inner.server_port
    resolve({"inner.test": ["127.0.0.2"]})
    (tmp_path / "local.jpg").write_bytes(photo(1))
    hosts = ["127.0.0.2", "inner.test", "2130706434", "0x7f.2", "[::ffff:127.0.0.2]"]
    urls = [f"http://{host}:{port}/{number}.jpg" for number, host in enumerate(hosts)]
    urls += ["hop.jpg", "file.jpg", f"file://{tmp_path}/local.jpg", f"ftp://127.0.0.2:{port}/ftp.jpg"]
    site = serve(
        {
            "/": "".join(f'<img src="{url}">' for url in urls),
            "/robots.txt": f"Sitemap: {inner.url}/pages.xml",
            "/hop.jpg": redirect(f"{inner.url}/hop.jpg"),
            "/file.jpg": redirect(f"file://{tmp_path}/local.jpg"),
        }
    )
    run = crawl(site.url, allow_private=False)
    assert (inner.connections, Item.objects.count()) == (0, 0)
    private = ["0.jpg", "1.jpg", "2.jpg", "3.jpg", "4.jpg", "hop.jpg", "pages.xml"]
    assert reasons(run) == dict.fromkeys(private, Reason.PRIVATE) | {"file.jpg": Reason.REDIRECT}


def test_a_name_whose_answer_changes_is_checked_again(serve, crawl, resolve, settings):
    settings.CBIRD_CRAWL_NETWORKS = ["127.0.0.1/32"]
    site = serve({"/robots.txt": answer(404, Connection="close")})
    inner = serve({}, address="127.0.0.2", port=site.server_port)
    resolve({"fickle.test": ["127.0.0.1", "127.0.0.2"]})
    run = crawl(f"http://fickle.test:{site.server_port}/", allow_private=False)
    assert (site.paths(), inner.connections) == (["/robots.txt"], 0)
    assert (run.state, run.counts) == (RunState.FAILED, {Reason.PRIVATE: 1})


def test_the_fetching_process_listens_on_no_port_and_takes_no_proxy(serve, crawl, monkeypatch):
    listening = []

    def look(handler):
        (fetcher,) = (child for child in psutil.Process().children() if "crawler.fetching" in child.cmdline())
        listening.append([each for each in fetcher.net_connections() if each.status == psutil.CONN_LISTEN])
        handler.serve("<p>Hello</p>")

    proxy = serve({})
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "")
    crawl(serve({"/": look}).url)
    assert (listening, proxy.connections) == ([[]], 0)


def certificate_for(name, path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name.from_rfc4514_string(f"CN={path.stem}")
    builder = x509.CertificateBuilder(
        subject, subject, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1)
    ).add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


def test_certificates_are_verified(serve, crawl, resolve, tmp_path, monkeypatch):
    pages = {"/trusted.jpg": photo(1), "/misnamed.jpg": photo(2), "/unknown.jpg": photo(3)}
    trusted = serve(pages, tls=certificate_for("museum.test", tmp_path / "trusted.pem"))
    unknown = serve(pages, tls=certificate_for("museum.test", tmp_path / "unknown.pem"))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "trusted.pem"))
    resolve({"museum.test": ["127.0.0.1"], "other.test": ["127.0.0.1"]})
    run = crawl(
        f"https://museum.test:{trusted.server_port}/trusted.jpg",
        f"https://other.test:{trusted.server_port}/misnamed.jpg",
        f"https://museum.test:{unknown.server_port}/unknown.jpg",
    )
    refused = dict.fromkeys(["misnamed.jpg", "unknown.jpg"], Reason.CERTIFICATE)
    assert reasons(run) == {"trusted.jpg": Reason.NEW, **refused}


def endless(piece, pause=0):
    def send(handler):
        handler.begin(200, {"Connection": "close"})
        while not handler.server.closing.wait(pause):
            handler.wfile.write(piece)

    return send


def test_stalls_loops_and_huge_bodies_end_at_a_limit(serve, crawl, settings):
    settings.CBIRD_CRAWL_PATIENCE = 2
    bomb = gzip.compress(bytes(40 * 2**20), 1)
    pages = {
        "/stalled": lambda handler: handler.server.closing.wait(),
        "/dripping": endless(b" ", 0.1),
        "/endless": endless(bytes(2**20)),
        "/bomb": answer(body=bomb, Content_Encoding="gzip", Content_Type="text/html"),
        "/loop": redirect("/loop"),
    }
    site = serve(
        {
            "/": "".join(f'<a href="{path}">x</a>' for path in pages)
            + '<img src="huge.jpg"><img src="bomb.jpg"><img src="good.jpg">',
            "/huge.jpg": answer(Content_Length=2**40),
            "/bomb.jpg": answer(body=bomb * 8, Content_Encoding="gzip"),
            "/good.jpg": photo(1),
            **pages,
        }
    )
    assert reasons(crawl(site.url)) == {
        **dict.fromkeys(["stalled", "dripping"], Reason.TIMEOUT),
        **dict.fromkeys(["endless", "bomb", "huge.jpg", "bomb.jpg"], Reason.TOO_LARGE),
        "loop": Reason.REDIRECT,
        "good.jpg": Reason.NEW,
    }


def test_the_byte_budget_ends_a_run(serve, crawl):
    site = serve({"/": '<img src="a.jpg">', "/a.jpg": endless(bytes(2**16))})
    run = crawl(site.url, max_megabytes=1)
    assert (run.state, run.limit) == (RunState.FINISHED, Limit.BYTES)
    assert 2**20 < run.bytes_received < 2 * 2**20
