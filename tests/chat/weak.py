from tests.support.people import settle

JUNE, JULY = "2024-06-03T09:00:00Z", "2024-07-08T09:00:00Z"


def tell(person, *texts):
    for text in texts:
        person.converse({"role": "user", "text": text, "time": JUNE})
    settle()
