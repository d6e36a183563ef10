from django.core.management import call_command


def test_the_document_is_valid_and_complete(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/me/recommendations/" in (tmp_path / "schema.yaml").read_text()
