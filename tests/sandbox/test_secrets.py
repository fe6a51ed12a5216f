from hypothesis import given
from hypothesis import strategies as st

from felix.domain.redaction import MASK, Redactor
from felix.sandbox.secrets import granted_secrets

DOTENV = """
DEBUG=true
AWS_REGION=ap-southeast-2
TZ=Europe/London
MAIL_FROM=noreply@example.com
BUCKET=acme-uploads-staging-2026
POSTGRES_PASSWORD=postgres
DATABASE_URL=postgresql://app:password@localhost:5432/app
AUTH_URL=https://login.example.com/authorize
export SMTP_PW='Sunflowers'
PAYMENTS="s3cr3t-value"  # A comment.
REDIS_URL=redis://:p%40ss-word@cache/0
SLACK_URL=https://hooks.example.com/services/T0001/B0002/aBcDeFgHiJkLmNoPqRsTuVwX
"""


def test_an_ordinary_dotenv_gives_up_its_secrets_and_no_everyday_word(tmp_path):
    (tmp_path / ".env").write_text(DOTENV)
    redact = Redactor()
    redact.learn(*granted_secrets([tmp_path / ".env"], []))
    masked = redact(DOTENV)
    assert masked.startswith(DOTENV.partition("export")[0])
    assert not any(each in masked for each in ("Sunflowers", "s3cr3t", "ss-word", "aBcDeF"))


@given(st.text(), st.lists(st.text("abc.*(", min_size=6), min_size=1), st.text())
def test_no_known_secret_survives_redaction(before, secrets, after):
    redact = Redactor()
    redact.learn(*secrets)
    text = redact.within({"rows": [before + " ".join(secrets) + after]})["rows"][0]
    assert not any(secret in part for secret in secrets for part in text.split(MASK))
