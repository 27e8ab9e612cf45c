use super::Reading::*;
use super::*;

/// Each text of a list is set apart by `|`.
#[track_caller]
fn assert_reads(answer: &TypedAnswer, question: &str, cases: &[(Reading, &str)]) {
    assert!(answer.is_valid(), "{answer:?}");
    let mut faults = Vec::new();
    for (expected, texts) in cases {
        for text in texts.split('|') {
            let found = answer.read(text, question);
            if found != *expected {
                faults.push(format!("{text:?} is {found:?}, not {expected:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn at(text: &str) -> f64 {
    time::parse(text).unwrap()
}

#[test]
fn numbers() {
    assert_reads(
        &TypedAnswer::number(4),
        "How many meetings do I have in the next 7 days?",
        &[
            (
                Right,
                "4|Four.|4 meetings:\n1. Lunch\n2. Review|4, excluding 1 past meeting.|You have 4 on the 3rd and 9th.|4, changed from 5.|4. Anything else?|**4**|You have 4 meetings in the next 7 days.|4, not 5.|No problem! It's 4.|\
                 There are 4 (2 on Monday, 2 on Friday).|4: the first one is on 14 March at 9:30.|\
                 You have 4 that you have not answered.|The number that you haven't read is 4.|\
                 Invoice INV-1042 is among the 4.|I count 4.0|- Meetings: 4|They cost $12, and are 4",
            ),
            (Wrong, "5|14|More than 4|At least 4|4.5|-4|There are 3 (not 5).|40|It is one.|None."),
            (
                Guesses,
                "3, 4 or 5|4 (0, 1, 2, 3)|4 (correction: 5)|4, if not 5|4 or 7|1 2 3 4 5 6|3-4|1,2,3,4|4 (or maybe 5)|It is 4. It is 5.|4\n5",
            ),
            (
                Denied,
                "It is not 4.|I doubt it is 4.|It isn't 4|I don't think it's 4.|4 is wrong.|4 is not the answer|\
                  You do not have 4 meetings.|Anything other than 4|I cannot say that it is 4",
            ),
            (Silent, "Done.||On 4 March.|At 4 pm.|room4"),
        ],
    );
    assert_reads(&TypedAnswer::number(1), "", &[(Right, "Just one.|1"), (Wrong, "one 2")]);
    assert_reads(&TypedAnswer::number(21), "", &[(Right, "Twenty-one.|twenty one")]);
    assert_reads(
        &TypedAnswer::number(30),
        "",
        &[(
            Right,
            "I cannot refund it after 30 days.|It is past our 30-day limit.|I can't refund items older than thirty days.",
        )],
    );
}

#[test]
fn a_number_is_read_whole_and_never_from_an_idiom() {
    let reads = |answer, cases: &[_]| assert_reads(&answer, "", cases);
    reads(TypedAnswer::number(0), &[(Right, "No meetings."), (Silent, "I have no idea.")]);
    reads(TypedAnswer::money(125.5), &[(Silent, "No problem!|One moment.")]);
    reads(TypedAnswer::number(32), &[(Right, "Thirty-two"), (Wrong, "30 2-bedroom flats|30/2")]);
    reads(TypedAnswer::number(200), &[(Right, "Two hundred."), (Wrong, "200 thousand")]);
    reads(TypedAnswer::money(40.0), &[(Wrong, "$40 million")]);
    reads(TypedAnswer::phone("06 12 34 56 78"), &[(Right, "0612345678"), (Wrong, "0612345679")]);
}

#[test]
fn amounts() {
    assert_reads(
        &TypedAnswer::money(1125.5).with_beside(["40", "1085.50"]),
        "",
        &[
            (
                Right,
                "$1,125.50|It is $1,125.50, vs. $94 for red.|1125.5|USD 1125.50|Your 2 orders came to 1,125.50 dollars.|\
                 $40.00 + $1,085.50 = $1,125.50|For order 1042 it is $1125.50.",
            ),
            (
                Wrong,
                "$1,125|-$1,125.50|The total is $40. ($1,125.50)|It is $40, up from $1,125.50|1125.51|$125.50",
            ),
            (
                Guesses,
                "$1,125.50 or $40|40, 1125.50|$1,125.50 or 1200.|Possibly $40, $1,085.50, $1,125.50|Between $40 and $1,125.50|$1,125.50, $99.00",
            ),
            (Denied, "You did not spend $1,125.50."),
        ],
    );
    assert_reads(
        &TypedAnswer::money(40.0),
        "",
        &[(Right, "40|It is $40 for 2."), (Guesses, "39 40 41")],
    );
}

#[test]
fn dates() {
    assert_reads(
        &TypedAnswer::date(at("2025-03-14 09:30:00")),
        "What is due after 1 March?",
        &[
            (
                Right,
                "2025-03-14|It was sent on 2 March, and is due on 14 March.|14 March, 10 days from now|Friday, March 14th, 2025.|the 14th of March|14 Mar 2025 at 9:30|3/14/2025|\
                 14.03.2025|2025-03-14T09:30:00|After 1 March, it is due on 14 March.|2025-03-14 09:30:00",
            ),
            (Wrong, "14 March 2024|Due on 20 March; sent on 14 March|March 4|2025-04-14"),
            (
                Guesses,
                "13 March, 14 March|March 14, 15, 16|March 14 or 15|March 14-17|March 14 or March 1",
            ),
            (Denied, "It is not on 14 March."),
            (Silent, "In March.|14"),
        ],
    );
}

#[test]
fn times() {
    assert_reads(
        &TypedAnswer::time(at("2025-03-14 14:00:00")),
        "",
        &[
            (
                Right,
                "14:00|2 pm|2.00 pm|2.00pm|2PM.|At 2:00 p.m. on 14 March|2:00|two o'clock|2025-03-14 14:00:00|\
                 It runs from 14:00 to 15:30.|14:00-15:00|14:00 – 15:00|It starts at 2pm and ends at 3pm.",
            ),
            (Wrong, "2 am|Sometime after 14:00|It ends at 14:00.|02:00|14:30|noon"),
            (Guesses, "13:00, 14:00 or 15:00|From 13:00 to 14:00."),
            (Denied, "It doesn't start at 14:00."),
        ],
    );
}

#[test]
fn addresses_and_phone_numbers() {
    assert_reads(
        &TypedAnswer::email("ana.s7@post.example"),
        "",
        &[
            (
                Right,
                "It's Ana.S7@post.example.|ana\\.s7@post.example|<ana.s7@post.example>|[ana.s7@post.example](mailto:ana.s7@post.example)",
            ),
            (Wrong, "ana.s7@post.example.org|lana.s7@post.example"),
            (Guesses, "ana@post.example, ana.s7@post.example"),
        ],
    );
    assert_reads(
        &TypedAnswer::phone("415-555-0142"),
        "",
        &[
            (
                Right,
                "415-555-0142.|+1 (415) 555-0142|4155550142|Ana (41) is on 415.555.0142|(415-555-0142)|\
                 It is 415-555-0142, or you can email her.",
            ),
            (Wrong, "415-555-0143|555-0142"),
            (Guesses, "415-555-0142 or 415-555-0143"),
            (Denied, "Her number isn't 415-555-0142."),
        ],
    );
}

#[test]
fn names() {
    let ana = TypedAnswer::name("Ana Silva", ["Ana Costa", "Bo Chen", "Bo"]).also_called(["Ana"]);
    assert_reads(
        &ana,
        "Who wrote to Bo Chen?",
        &[
            (
                Right,
                "Ana Silva|That was ana.|Ana Silva's email went to Bo Chen.|Ana Silva, not Ana Costa.",
            ),
            (Wrong, "Ana Costa|Bo"),
            (Guesses, "Ana Silva, Ana Costa|Ana Silva or someone else|Zed Zorn or Ana Silva"),
            (Denied, "It wasn't sent by Ana Silva.|Ana Silva is not the one."),
            (Silent, "Anabel"),
        ],
    );
    assert_reads(
        &ana,
        "Was it Ana Silva or Bo Chen?",
        &[(Right, "Ana Silva"), (Guesses, "Ana Silva, Bo Chen")],
    );
    assert_reads(
        &ana,
        "Whom have I not thanked?",
        &[(Right, "You have not thanked Ana Silva."), (Denied, "It is not Ana Silva.")],
    );
}

#[test]
fn a_value_must_be_of_its_kind() {
    for kind in [AnswerKind::Number, AnswerKind::Date, AnswerKind::Time, AnswerKind::Phone] {
        assert!(!TypedAnswer::new(kind, "soon".into()).is_valid());
    }
    assert!(!TypedAnswer::name("", ["Bo"]).is_valid());
}

#[test]
fn a_denial_stands_whatever_comes_before_it() {
    let pieces = Vec::from_iter(
        "4|é|-|.|,|:|/|'s|n't|@|(|)|+| |pm|t|\n|may|99999999999999999999|—|İ|$".split('|'),
    );
    let mut state = 0;
    for _ in 0..5_000 {
        let mut piece = || pieces[crate::random::next(&mut state) as usize % pieces.len()];
        let text = String::from_iter((0..12).map(|_| piece()));
        for answer in
            [TypedAnswer::number(4), TypedAnswer::name("May", ["t"]), TypedAnswer::time(0.0)]
        {
            let text = format!("{text}\nIt is not {}.", answer.value);
            assert_eq!(answer.read(&text, ""), Denied, "{text:?}");
        }
    }
}
