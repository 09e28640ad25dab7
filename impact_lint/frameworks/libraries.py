"""Libraries of which a line is all that there is to know."""

from impact_lint.link.framework import Framework
from impact_lint.link.linker import CallSite, Linker
from impact_lint.link.vocabulary import Vocabulary, domains, words
from impact_lint.resolve.atoms import Is
from impact_lint.syntax.records import HOLE

_READERS_OF_THE_CALLER = ("ply.lex.lex", "ply.yacc.yacc", "fire.Fire")


def _read_caller(linker: Linker, call: CallSite) -> None:
    """With no argument, these take all that the calling module defines."""
    if not call.arguments and call.callee.external in _READERS_OF_THE_CALLER:
        module = (Is.MODULE, linker.scope.stem)
        linker.add_all(call.owner, linker.references.matching_attributes(module, HOLE, is_self=False), call.line)


FRAMEWORK = Framework(
    calls={name.rpartition(".")[2]: _read_caller for name in _READERS_OF_THE_CALLER},
    wrappers=("asgiref.*", "tenacity.*", "backoff.*", "cachetools.*"),
    vocabulary=Vocabulary(
        caches=words("alru_cache cachedmethod"),
        payload_bases=words("marshmallow"),
        domains=domains(
            frontend="PyQt5 PyQt6 PySide2 PySide6 wx kivy streamlit gradio dash nicegui textual mako jinja2",
            db="psycopg psycopg2 asyncpg pymysql MySQLdb pymongo motor peewee tortoise",
            auth="jwt jose passlib bcrypt argon2 authlib oauthlib pyotp fido2 ldap ldap3 pwdlib",
            integrations="requests requests_oauthlib httpx aiohttp.ClientSession urllib3 grpc sendgrid twilio "
            "slack_sdk stripe braintree paypalrestsdk boto3 botocore google.cloud azure minio paramiko pika kafka "
            "confluent_kafka redis rq dramatiq elasticsearch",
        ),
    ),
)
