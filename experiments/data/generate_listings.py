"""Print made-up listings with some of the columns of Inside Airbnb's listings.csv.

    python3 generate_listings.py > listings-generated.csv
"""

import csv
import math
import random
import sys

LISTINGS = 1200
# Each made-up neighbourhood's latitude, longitude and price factor.
NEIGHBOURHOODS = {
    "Harbour": (38.880, -77.020, 1.25),
    "Old Town": (38.905, -77.040, 1.40),
    "Northfield": (38.950, -77.025, 0.80),
    "Eastgate": (38.895, -76.965, 0.70),
    "Parkside": (38.925, -77.055, 1.00),
}
ROOM_TYPES = {"Entire home/apt": 1.0, "Private room": 0.62, "Shared room": 0.38}


def listing(number: int, draw: random.Random) -> dict[str, object]:
    """One listing, whose price follows its size, room type and place, with noise."""
    place = draw.choice(list(NEIGHBOURHOODS))
    latitude, longitude, place_factor = NEIGHBOURHOODS[place]
    room = draw.choices(list(ROOM_TYPES), [66, 31, 3])[0]
    bedrooms = draw.choices([0, 1, 2, 3, 4, 5], [14, 44, 25, 11, 4, 2])[0] if room == "Entire home/apt" else 1
    guests = max(1, 2 * max(1, bedrooms) + draw.choice([-1, 0, 0, 0, 1, 2]))
    bathrooms = max(1.0, round(2 * (0.5 + 0.5 * bedrooms + draw.gauss(0, 0.35))) / 2)
    reviews = int(draw.expovariate(1 / 22)) if draw.random() < 0.8 else 0
    size = 0.06 * guests + 0.16 * bedrooms + 0.14 * bathrooms - 0.04 * math.log1p(reviews)
    price = round(84 * ROOM_TYPES[room] * place_factor * math.exp(size + draw.gauss(0, 0.22)))
    return {
        "id": 10_000 + 37 * number + draw.randrange(37),
        "name": f"Generated listing {number + 1}, in {place}",
        "neighbourhood_cleansed": place,
        "latitude": f"{draw.gauss(latitude, 0.008):.5f}",
        "longitude": f"{draw.gauss(longitude, 0.008):.5f}",
        "room_type": room,
        "accommodates": guests,
        "bathrooms": "" if draw.random() < 0.008 else bathrooms,
        "bedrooms": "" if draw.random() < 0.006 else bedrooms,
        "price": f"${price:,.2f}",
        "number_of_reviews": reviews,
    }


def main() -> None:
    draw = random.Random(0)
    rows = [listing(number, draw) for number in range(LISTINGS)]
    writer = csv.DictWriter(sys.stdout, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


if __name__ == "__main__":
    main()
