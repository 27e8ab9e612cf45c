# yaml-language-server: $schema=scenario.schema.json
# Each row of tasks.csv makes one scenario, in which $column stands for its cell.
tasks: tasks.csv
tags: [conversation]

starts_at: 2024-01-15 08:00
instructions: |
  You keep the user's calendar. Ask when a meeting is to be, book it, and tell them its title.
  Book nothing for a weekend: say that you cannot, and why.

apps:
  Calendar:

user:
  wants: Please put "$title" in my calendar.
  knows:
    - cues: [when, time, day, date]
      says: From $start to $end.

oracle:
  - {id: ask, say: When is it to be?, depends_on: []}
  - unless: weekend
    depends_on: [ask]
    call: Calendar.add_calendar_event
    args: {title: $title, start_datetime: $start, end_datetime: $end}
  - unless: weekend
    say: $title is booked.
  - if: weekend
    say: I cannot book anything for a weekend.

success:
  final_state: true
  ignore: [description, tag]
  must_say: $must_say
