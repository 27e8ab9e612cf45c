use serde_json::{Value, json};
use soundstage_formats::config::Fault;
use soundstage_formats::sheet::Sheet;

fn read(text: &str) -> Result<Value, Fault> {
    let kinds = json!({
        "first_name": {"type": "string"},
        "share": {"type": "number"},
        "age": {"type": ["integer", "null"]},
        "votes": {"type": "boolean"},
    });
    let schema = json!({"type": "object", "properties": kinds});
    Sheet::open("a.csv", text, &schema, &[])?.map(|row| Ok(row?.1)).collect()
}

#[test]
fn ordinary_spellings_give_the_same_rows() {
    let rows = json!([
        {"first_name": "Jo", "share": 0.5, "age": 41, "votes": true},
        {"first_name": "007", "share": 1234.5},
    ]);
    for text in [
        "first_name,share,age,votes\nJo,0.5,41,true\n007,1234.5,,\n",
        "first_name,share,age,votes\n\nJo,.5,41.0,yes\n007,1.2345e3\n,,,\n",
        "First Name;SHARE;age;votes;\nJo;0,5;41;TRUE;\n007;1234,5;;;",
        "sep=|\nfirst_name|share|age|votes\nJo|0.5|41|True\n007|1234.5||\n",
        "sep=;\nfirst_name;share;age;votes\nJo;0.5;41;True\n007;1234.5;;\n",
        "first-name\tshare\tage\tvotes\nJo\t0,5\t41\ttrue\n007\t1234,5\t\t\n",
        "share, first_name, age, votes\n0.5, \"Jo\", 41, true\n1234.5, 007, , \n",
        ",first_name,share,age,votes\n0,Jo,0.5,41,true\n1,007,1234.5,,\n",
        "Staff,,,\n,,,\nfirst_name,share,age,votes\nJo,50%,41,true\n007,\"1,234.50\",,\n",
        "Staff, as of May\nfirst_name;share;age;votes\nJo;50 %;41;true\n007;1.234,50;;\n",
        "Name,Staff\nSaved,2025-01-31\nfirst_name,share,age,votes\nJo,$0.50,41,y\n007,$1 234.5,,\n",
        r#""first_name","share","age","votes"
"Jo","0,5","41","true"
"007","1234.5","","""#,
    ] {
        assert_eq!(read(text), Ok(rows.clone()), "{text}");
    }
}

#[test]
fn text_is_kept_as_it_is_typed() {
    let rows = read("first_name,other\n a ,\"b\n\"\"c\"\"\"\n,.\n").unwrap();
    assert_eq!(rows[0], json!({"first_name": " a ", "other": "b\n\"c\""}));
    assert_eq!(rows[1], json!({"first_name": "", "other": "."}));
}

#[test]
fn semicolons_tell_what_a_mark_in_a_number_means() {
    for text in ["share;age\n1,234;1\n", "share;age\n1.234;1\n", "share,age\n1.234,1\n"] {
        assert_eq!(read(text).unwrap()[0]["share"], 1.234, "{text}");
    }
}

#[test]
fn other_cells_tell_what_a_mark_in_a_number_means() {
    for (text, key, expected) in [
        ("share,age\n\"1,234\",1\n0.5,1\n", "share", 1234.0),
        ("share,other\n\"1,234\",0.5\n", "share", 1234.0),
        ("share,age\n\"1,234\",1\n\"0,5\",1\n", "share", 1.234),
        ("share;age\n1.234;1\n0,5;1\n", "share", 1234.0),
        ("share;age\n1,234;1\n2,000.5;1\n", "share", 1234.0),
        ("share,age\n1,\"1,000\"\n", "age", 1000.0),
        ("share;age\n1;1.250\n", "age", 1250.0),
        ("share,age\n1,2.000\n", "age", 2.0),
    ] {
        assert_eq!(read(text).unwrap()[0][key].as_f64(), Some(expected), "{text}");
    }
}

#[test]
fn a_cell_of_no_type_is_read_by_the_marks_of_its_table() {
    let text = "pay;rent;share;zip\n52.000;1 800,5;0,5;007\n61.500;2 000;1;012\n";
    let sheet = Sheet::open("a.csv", text, &Value::Null, &[]).unwrap();
    let cells = [("pay", "52.000"), ("rent", "2 000"), ("zip", "007")];
    assert_eq!(
        cells.map(|(column, cell)| sheet.spelt(column, cell)),
        [json!(52_000), json!(2000), json!("007")]
    );
}

#[test]
fn a_title_is_told_by_its_shape_where_no_name_is_known() {
    for title in ["", "Jobs\n", "Jobs,\n,\n", "Jobs\n# Saved today\n\n"] {
        assert_eq!(
            read(&format!("{title}job,town\nvet,Ayr\n")),
            Ok(json!([{"job": "vet", "town": "Ayr"}]))
        );
    }
    assert_eq!(read("job\nvet; cook\n"), Ok(json!([{"job": "vet; cook"}])));
    assert_eq!(read("job,town\na;b;c,Ayr\nd;e;f,Ely\n").unwrap()[0]["job"], "a;b;c");
}

#[test]
fn totals_are_told_from_data() {
    const ROWS: &str = "Al,1.5,20\nBo,2,30\nCy,4,40\n";
    let table =
        |above: &str, below: &str| read(&format!("first_name,share,age\n{above}{ROWS}{below}"));
    for (above, below, line) in [
        ("", "Total,7.5,90\n", 5),
        ("", "Grand total:,,\n", 5),
        ("", "合計,8,\n", 5),
        ("", "Sum,7.5,30\nDi,1,1\n", 5),
        ("", ",7.5,\n", 5),
        ("", "Everyone,7.5,90\n", 5),
        ("", "Average,2.5,30\n", 5),
        ("Total,7.5,90\n", "", 2),
    ] {
        let fault = table(above, below).unwrap_err().to_string();
        assert!(
            fault.starts_with(&format!("a.csv:{line}: this looks like a row of totals")),
            "{fault}"
        );
    }
    for below in ["Sum,1,50\n", "Di,7.5,50\n", "Total,1,50\nDi,1,1\n", "Total: $5,5,50\n"] {
        assert!(table("", below).is_ok(), "{below}");
    }
    assert!(read("age,first_name\n1,none\n2,some\n3,all\n").is_ok());
    assert!(read("first_name,age\nAl,1\nBo,2\nSum,3\n").is_err());
}

#[test]
fn what_could_be_misread_is_refused_at_its_line() {
    for (text, expected) in [
        ("share,age\n\"1,234\",1\n", "a.csv:2: `share` is `1,234`, which may mean 1234 or 1.234"),
        ("share;age\n0,5;1\n0.5;1\n1.234;1\n", "a.csv:4: `share` is `1.234`, which may mean"),
        ("share,age\n1,100%\n", "a.csv:2: `age` is `100%`, which may mean"),
        ("share,age\n$1,1\n€1,1\n", "a.csv:3: `share` is `€1`, but the amounts above"),
        ("share;age\n1;1.000\n", "a.csv:2: `age` is `1.000`, which may mean"),
        ("share,age\n\n\nn/a,1\n", "a.csv:4: `share` must be a number, not `n/a`"),
        ("Our,people\n\nshare,job\n1,a\n", "a.csv:1: the columns are named on line 3"),
        ("Jo,0.5\nAl,1\n", "a.csv:1: the first row must name the columns"),
        ("age,share,age\n", "a.csv:1: two columns are named `age`"),
        ("share,age\n0,5,41\n", "a.csv:2: cell 3 is in a column that has no name"),
        ("first_name,age\nJo,41\nSaved on Monday\n", "a.csv:3: this row has 1 cell"),
        ("age,first_name\n41,\"Jo\n42,Al\n", "a.csv:2: a quote is never closed"),
    ] {
        let fault = read(text).unwrap_err().to_string();
        assert!(fault.starts_with(expected), "{text}: {fault}");
    }
}
