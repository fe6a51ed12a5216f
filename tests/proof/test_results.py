import pytest
from hypothesis import given
from hypothesis import strategies as st

from felix.proof.green import judge_named
from felix.proof.red import observe_red
from felix.proof.results import CheckResult, Outcome

TESTS = [
    "api/tests/test_a.py::test_add",
    "api/tests/test_a.py::test_add_twice",
    "api/tests/test_a.py::TestSum::test_big[1.5-a/b]",
    "api/tests/test_a.py::TestSum::test_big[2]",
]


def result(tests):
    return CheckResult(label="pytest", exit_code=0, ok=True, ending="", per_test=True, tests=tests)


@pytest.mark.parametrize(
    ("name", "indexes"),
    [
        ("api/tests/test_a.py::test_add", [0]),
        ("./tests/test_a.py::test_add", [0]),
        ("tests.test_a.test_add", [0]),
        ("test_add", [0]),
        ("tests/test_a.py::TestSum", [2, 3]),
        ("tests/test_a.py::TestSum::test_big[1.5-a/b]", [2]),
        ("tests/test_a.py", [0, 1, 2, 3]),
        ("add", []),
        ("tests/test_b.py::test_add", []),
        ("", []),
    ],
)
def test_a_name_finds_its_own_results_and_no_others(name, indexes):
    assert list(result(dict.fromkeys(TESTS, Outcome.PASSED)).cases(name)) == [
        TESTS[index] for index in indexes
    ]


outcomes = st.dictionaries(
    st.sampled_from(TESTS), st.sampled_from([Outcome.PASSED, Outcome.FAILED, Outcome.SKIPPED])
)


@given(before=outcomes, after=outcomes, names=st.lists(st.sampled_from([*TESTS, "TestSum"]), min_size=1))
def test_green_is_given_only_when_every_case_that_was_red_now_passes(before, after, names):
    red = observe_red(names, [], [result(before)])
    if not judge_named(red, [result(after)]).problems:
        for name in names:
            assert Outcome.PASSED in result(after).cases(name).values()
            assert Outcome.FAILED not in result(after).cases(name).values()
            failed = [
                test for test, outcome in result(before).cases(name).items() if outcome is Outcome.FAILED
            ]
            assert all(after.get(test) is Outcome.PASSED for test in failed)


OTHERS = [
    "src/lib.rs::calc::tax::tests::rounds",
    "src/lib.rs::calc::tests::rounds",
    "money/add_test.go::TestAdd::small_numbers",
    "src/a.test.ts::add::gives five",
]


@pytest.mark.parametrize(
    ("name", "indexes"),
    [
        ("src/tax.rs::tests::rounds", [0]),
        ("src/tax/mod.rs::tax::tests::rounds", [0]),
        ("src/lib.rs::tests::rounds", [1]),
        ("src/money.rs::tests::rounds", []),
        ("money/add_test.go::TestAdd/small numbers", [2]),
        ("money.TestAdd/small_numbers", [2]),
        ("other/add_test.go::TestAdd", []),
        ("src/a.test.ts > add > gives five", [3]),
        ("a.test.ts::gives five", [3]),
        ("add gives five", [3]),
        ("b.test.ts::gives five", []),
    ],
)
def test_each_languages_way_of_naming_a_test_finds_it(name, indexes):
    assert list(result(dict.fromkeys(OTHERS, Outcome.PASSED)).cases(name)) == [
        OTHERS[index] for index in indexes
    ]
