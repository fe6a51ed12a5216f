"""Secrets that Felix knows only by their label."""

import pytest

from felix.home.paths import Home
from felix.ops.masking import Masker


@pytest.mark.parametrize(
    "line",
    [
        "SECRET_KEY_BASE=%s",
        "MYSQL_PWD=%s",
        '"api_key": "%s",',
        "<password>%s</password>",
        '<add key="DbPassword" value="%s"/>',
        "define('DB_PASSWORD', '%s');",
        "'password' => '%s',",
        "$config['secret'] = '%s';",
        "requirepass %s",
        "mysqldump -u root -p%s shop",
        "Set-Cookie: session=%s",
        "Authorization: Bearer %s",
        "postgres://shop:%s@localhost/shop",
    ],
)
def test_only_the_secret_is_masked(line):
    assert Masker(Home.locate())(line % "hunter@2-x") == line % "[redacted]"


@pytest.mark.parametrize(
    "line", ["OLDPWD=/srv", "password_encryption = md5-x", "PasswordAuthentication no", "mysql -P3306 -p"]
)
def test_a_setting_about_secrets_stays(line):
    assert Masker(Home.locate())(line) == line
