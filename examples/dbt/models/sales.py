import duckts


def model(dbt, session):
    return duckts.sample()
