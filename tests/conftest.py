import pytest
from hypothesis import HealthCheck, settings

import duckts

# No deadline: a first call compiles its kernel.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def database():
    with duckts.connect() as connection:
        connection.execute("SET TimeZone = 'UTC'")
        yield connection


@pytest.fixture
def con(database):
    """A connection with the functions. Whatever a test creates in it is rolled back."""
    database.begin()
    yield database
    database.rollback()
