from felix.git.runner import Git


def test_a_new_repository_takes_no_hooks_from_the_users_template(tmp_path):
    hook = tmp_path / "template/hooks/pre-commit"
    hook.parent.mkdir(parents=True)
    hook.touch()
    (made := tmp_path / "made").mkdir()
    template = str(tmp_path / "template")
    Git(made, {"init.templateDir": template}, {"GIT_TEMPLATE_DIR": template}).init()
    assert (made / ".git/HEAD").exists()
    assert not (made / ".git/hooks/pre-commit").exists()
