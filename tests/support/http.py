import http.client
from contextlib import closing


def send(port, method, path, body=None, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request(
            method, path, body, {name.replace("_", "-"): value for name, value in headers.items()}
        )
        response = connection.getresponse()
        return response.status, response.read().decode()
