"""The authority that clients trust, and the server's certificate."""

import secrets
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, load_pem_private_key
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from muster.errors import Invalid
from muster.files import write_private
from muster.host.layout import Layout
from muster.host.network import Network, address_of

T = TypeVar("T")

# An expiry would stop a cluster that nobody has touched, and the server gets a new key at each start anyway.
_LIFE = timedelta(days=20 * 365)
_CLOCK_SKEW = timedelta(days=1)
# A control host is a client of the others' routes.
_EITHER_END = ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH
_USES = (
    "digital_signature",
    "content_commitment",
    "key_encipherment",
    "data_encipherment",
    "key_agreement",
    "key_cert_sign",
    "crl_sign",
    "encipher_only",
    "decipher_only",
)


def provide(layout: Layout, network: Network) -> bytes:
    """Write the server's certificate and key, and return the authority's certificate."""
    if not (network.ca or layout.authority.exists()):
        write_private(layout.authority, _new_authority())
    trusted = _load(network.ca or layout.authority, "certificate", x509.load_pem_x509_certificates)
    if network.cert and network.key:
        chain, key = _pair(network.cert, network.key)
    else:
        issuers, issuer_key = _pair(network.ca or layout.authority, network.ca_key or layout.authority)
        key = ec.generate_private_key(ec.SECP256R1())
        chain = [_issue(network.names, key, issuers[0], issuer_key), *issuers]
    write_private(layout.nats_certificate, _pem(chain) + _key_pem(key))
    write_private(layout.nats_trusted, _pem(trusted))
    return _pem(trusted)


def _new_authority() -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = _name(f"Muster authority {secrets.token_hex(4)}")
    draft = _draft(name, key, name).add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
    draft = draft.add_extension(_only_for("key_cert_sign"), critical=True)
    return _pem([draft.sign(key, hashes.SHA256())]) + _key_pem(key)


def _issue(names: list[str], key: Any, issuer: x509.Certificate, issuer_key: Any) -> x509.Certificate:
    hosts = [x509.IPAddress(address) if (address := address_of(name)) else x509.DNSName(name) for name in names]
    return (
        _draft(_name("Muster"), key, issuer.subject)
        .add_extension(x509.SubjectAlternativeName(hosts), critical=False)
        .add_extension(_only_for("digital_signature"), critical=True)
        .add_extension(x509.ExtendedKeyUsage(_EITHER_END), critical=False)
        .add_extension(_key_identifier(issuer, issuer_key), critical=False)
        .sign(issuer_key, None if isinstance(issuer_key, ed25519.Ed25519PrivateKey) else hashes.SHA256())
    )


def _key_identifier(issuer: x509.Certificate, key: Any) -> x509.AuthorityKeyIdentifier:
    """Authorities derive their identifier in different ways, so repeat the one that it states."""
    for extension in issuer.extensions:
        if isinstance(extension.value, x509.SubjectKeyIdentifier):
            return x509.AuthorityKeyIdentifier.from_issuer_subject_key_identifier(extension.value)
    return x509.AuthorityKeyIdentifier.from_issuer_public_key(key.public_key())


def _draft(subject: x509.Name, key: Any, issuer: x509.Name) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    draft = x509.CertificateBuilder(
        issuer, subject, key.public_key(), x509.random_serial_number(), now - _CLOCK_SKEW, now + _LIFE
    )
    return draft.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _only_for(use: str) -> x509.KeyUsage:
    return x509.KeyUsage(**{name: name == use for name in _USES})


def _pair(certificate_file: Path, key_file: Path) -> tuple[list[x509.Certificate], Any]:
    chain = _load(certificate_file, "certificate", x509.load_pem_x509_certificates)
    key = _load(key_file, "unencrypted key", lambda pem: load_pem_private_key(pem, password=None))
    if key.public_key() != chain[0].public_key():
        raise Invalid(f"{key_file} is not the key of {certificate_file}", fix="Give the key that belongs to it.")
    return chain, key


def _load(path: Path, what: str, parse: Callable[[bytes], T]) -> T:
    try:
        return parse(path.read_bytes())
    except OSError as error:
        raise Invalid(f"cannot read {path}: {error.strerror}", fix="Check the path and its permissions.") from None
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise Invalid(f"{path} holds no {what}", fix="Give it in PEM form.") from None


def _pem(certificates: list[x509.Certificate]) -> bytes:
    return b"".join(certificate.public_bytes(Encoding.PEM) for certificate in certificates)


def _key_pem(key: Any) -> bytes:
    return bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
