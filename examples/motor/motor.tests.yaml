tests:
# (380 × 58% × 94% + 40) × 112%
- name: A family with six claim-free years
  facts:
  - Quote:
      {Start: 2026-06-01, Cover: comprehensive, Area: suburb, Use: commuting, Mileage: 9000, NoClaimsYears: 6,
       VoluntaryExcess: 250, Extras: [breakdown], Vehicle: {Group: 14, Value: 12500, Year: 2021, Parking: driveway},
       Drivers: [{Name: Driver A, Born: 1984-09-12, Licensed: 2004-03-01}]}
  expect:
    values: {Quote.Decision: offer, Quote.Premium: 247.18, Quote.Total: 276.84}

# 210 × 1.20 × 220% × 120% × 125% × 108%
- name: A young driver gets only the highest loading for age
  facts:
  - Quote:
      {Start: 2026-06-01, Cover: third party, Area: city, Use: social, Mileage: 6000, PayMonthly: true,
       Vehicle: {Group: 6, Value: 3200, Year: 2013, Parking: street},
       Drivers: [{Name: Driver C, Born: 2006-08-20, Licensed: 2025-02-10,
                  Claims: [{Date: 2025-12-04, Amount: 950, AtFault: true}]}]}
  expect:
    values: {Quote.Decision: offer, Quote.Premium: 898.13}
    not_fired: [Youngest driver under 25]

# 290 × 0.90 × 125% × 95% × 58% is 179.76.
- name: Discounts stop at the minimum premium
  facts:
  - Quote:
      {Start: 2026-06-01, Cover: comprehensive, Area: country, Use: social, Mileage: 3000, NoClaimsYears: 20,
       Vehicle: {Group: 3, Value: 4000, Year: 2018, Parking: garage},
       Drivers: [{Name: Driver D, Born: 1948-02-02, Licensed: 1970-05-01}]}
  expect:
    values: {Quote.Decision: offer, Quote.Premium: 180}

# 860 × 1.45 × 150% × 112% × 115% × 115% × 130%
- name: A valuable, modified car is priced and referred
  facts:
  - Quote:
      {Start: 2026-06-01, Cover: comprehensive, Area: inner city, Use: business, Mileage: 22000,
       Vehicle: {Group: 48, Value: 85000, Year: 2025, Parking: street, Modified: true},
       Drivers: [{Name: Driver E, Born: 2002-01-15, Licensed: 2020-03-01, Points: 6,
                  Claims: [{Date: 2021-07-01, Amount: 31000, AtFault: true}]}]}
  expect:
    values: {Quote.Decision: refer, Quote.Premium: 3601.76}
    fired: [Valuable vehicle without a tracker, Large claim]

# 540 × 125% × 125%
- name: Each recent claim at fault loads the premium
  facts:
  - Quote:
      {Start: 2026-06-01, Cover: comprehensive, Area: suburb, Use: social, Mileage: 8000,
       Vehicle: {Group: 21, Value: 18000, Year: 2022, Parking: driveway},
       Drivers: [{Name: Driver F, Born: 1975-04-04, Licensed: 1995-01-01,
                  Claims: [{Date: 2024-01-10, Amount: 900, AtFault: true}, {Date: 2025-09-01, Amount: 2100, AtFault: true},
                           {Date: 2025-11-20, Amount: 700, AtFault: false}]}]}
  expect:
    values: {Quote.Premium: 843.75}

- name: Group 20 is the top of its band
  facts:
  - Quote:
      {Start: 2026-06-01, Cover: third party, Area: suburb, Use: social, Mileage: 8000,
       Vehicle: {Group: 20, Value: 6000, Year: 2016, Parking: street},
       Drivers: [{Name: Driver G, Born: 1990-01-01, Licensed: 2010-01-01}]}
  expect:
    values: {Quote.Premium: 265}

- name: A declined quote has reasons and no price
  facts:
  - Quote:
      {Start: 2026-06-01, Cover: third party, Area: city, Use: delivery, Mileage: 8000,
       Vehicle: {Group: 40, Value: 9000, Year: 2015, Parking: street},
       Drivers: [{Name: Driver H, Born: 2009-06-02, Licensed: 2026-01-01},
                 {Name: Driver I, Born: 1980-01-01, Licensed: 2000-01-01, Points: 12}]}
  expect:
    values: {Quote.Decision: decline, Quote.Premium: null, Quote.Total: null}
    fired: [Under age, Too many points, Young driver in a fast car, Use not covered]

- name: A quote needs a known area and a driver
  facts:
  - Quote:
      {Start: 2026-06-01, Cover: third party, Area: island, Use: social, Mileage: 8000,
       Vehicle: {Group: 35, Value: 9000, Year: 2015, Parking: street}}
  expect:
    values:
      Quote.Declines: [We have no rate for the area island, A quote needs a driver]

- name: A vehicle beyond the rate table is declined
  facts:
  - Quote:
      {Start: 2026-06-01, Cover: comprehensive, Area: city, Use: social, Mileage: 8000,
       Vehicle: {Group: 51, Value: 9000, Year: 2015, Parking: street},
       Drivers: [{Name: Driver G, Born: 1990-01-01, Licensed: 2010-01-01}]}
  expect:
    values:
      Quote.Declines: [We have no rate for this vehicle group and cover]
