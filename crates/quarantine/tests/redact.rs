//! What is redacted and what stays. Keys are built at run time, so that no scanner flags this file.

use std::borrow::Cow;

use fastrand::Rng;
use jsift_quarantine::redact;
use serde_json::{Value, json};

fn random(len: usize) -> String {
    let mut rng = Rng::with_seed(len as u64);
    (0..len).map(|_| rng.alphanumeric()).collect()
}

fn boundary(word: &str) -> String {
    format!("-----{word} RSA {} KEY-----", "PRIVATE")
}

/// Checks `template` with `secret` for each `§`: as it is, and encoded once and twice as JSON.
#[track_caller]
fn check(template: &str, secret: &str) {
    let (mut text, mut expected) =
        (template.replace('§', secret), template.replace('§', "REDACTED"));
    for _ in 0..3 {
        assert_eq!(redact(&text), expected);
        assert!(matches!(redact(&expected), Cow::Borrowed(_)), "redacted again: {expected}");
        (text, expected) = (json!(text).to_string(), json!(expected).to_string());
    }
}

#[test]
fn a_token_inside_a_secret_s_list_or_object() {
    check(r#"{"api_key": ["§", "§"], "id": "abc123def456"}"#, "hunter2eee");
    check(r#"{"password": {"key12345": "§", "type": "string"}}"#, "hunter2ccc");
}

#[test]
fn keys_with_a_known_form() {
    let prefixes = "sk- sk-proj- sk-ant-api03- sk-or-v1- AIza GOCSPX- ya29. ABSK ghp_ ghs_ \
        github_pat_ glpat- xoxb-1- xapp-1- sk_live_ rk_test_ whsec_ hf_ gsk_ xai- pplx- r8_ \
        nvapi- csk- tvly- lsv2_ npm_ pypi-AgE";
    let mut keys: Vec<_> =
        prefixes.split(' ').map(|prefix| format!("{prefix}{}", random(48))).collect();
    keys.push(format!("AKIA{}", random(16).to_uppercase()));
    keys.push(format!("SG.{}.{}", random(22), random(43)));
    keys.push(format!("AGE-SECRET-KEY-1{}", random(58).to_uppercase()));
    keys.push(format!("eyJ{}.eyJ{}.{}", random(17), random(40), random(43)));
    for key in &keys {
        for template in ["§", "Use §.", "é§é", "one\n§\n§", r#"{"a":["§"]}"#, "q=a%20§&b"]
        {
            check(template, key);
        }
    }
}

#[test]
fn authorization() {
    check("curl -H 'Authorization: Bearer §' x", &random(30));
    check("Send bearer §.", &format!("{}/+{}==", random(9), random(10)));
    check(r#"{"Authorization": "Token §"}"#, "onlyletters");
    check("Authorization: Basic §\n", &["dXNlcjpw", "YXNz"].concat());
}

#[test]
fn named_fields() {
    for template in [
        r#"{"api_key": "§", "n": 1}"#,
        "{\"clientSecret\":\n  \"§\"}",
        "{'access_token': '§'}",
        r#"{"token": §}"#,
        r#"{"password": "§"#,
        r#"{"secret": "set token=§ first"}"#,
        "export AWS_SECRET_ACCESS_KEY=§\nls",
        "DB_PASSWORD=\"§\"",
        "x-api-key: §",
        "**API key:** `§`",
        "https://example.com/?key=§&page=2",
        "Server=db;Pwd=§;Port=1",
    ] {
        check(template, &random(20));
    }
    for password in ["swordfish", r#"a\"b\\"#, "pässwörd", ",}]:", "my pass 123"] {
        check(r#"{"password": "§", "n": 1}"#, password);
    }
    check("passphrase = '§'", "five words are enough here");
}

#[test]
fn an_escaped_character_hides_nothing() {
    for template in [
        r#"{"p\u0061ssword": "§", "n": "\u0061"}"#,
        r#"{"é\\\u0070\u0061\u0073\u0073\u0077\u006F\u0072\u0064": "§"}"#,
        r#"{"api\u005fkey": ["§"]}"#,
        r"{'t\x6fken': '§'}",
        r#"["https://example.com/?a=1\u0026key\u003d§\u0026b=2"]"#,
        r#"["B\u0065arer\u0020§"]"#,
    ] {
        check(template, &random(20));
    }
    check(r#"["§"]"#, &format!(r"\u0073k\u002d{}\u0061", random(30)));
    check("{'password': '§'}", r"ab\u0027cd");
    assert_eq!(redact(r#"{"p\u0061ssword": 1234}"#), r#"{"p\u0061ssword": "REDACTED"}"#);
    let nested = r#""{\u0022password\u0022:\u0022§\u0022}""#;
    assert_eq!(redact(&nested.replace('§', "swordfish")), nested.replace('§', "REDACTED"));
}

#[test]
fn an_unquoted_password_runs_to_the_end_of_its_line() {
    for password in
        ["swordfish", "correct horse battery staple", "p@ss&w0rd! x;y=1", r#"a1,b(2) "c\new'"#]
    {
        for template in
            ["password: §", "db:\n  - db_password: §\r\nport: 1", "export PASSWORD=§\nls"]
        {
            check(template, password);
        }
    }
    check("Log in with the password: §\nThen wait.", "hunter2 and 3");
    check(r#"{"note": "password: §", "n": 1}"#, "my pass 123");
    check("https://example.com/?password=§&page=2", "hunter2");
}

#[test]
fn a_password_that_is_a_json_number_becomes_a_string() {
    for (space, number) in [("", "1234"), (" ", "-12345678"), ("\n  ", "1.5e+10")] {
        let [mut text, mut expected] = [number, r#""REDACTED""#]
            .map(|value| format!(r#"{{"db_password":{space}{value}, "n": 12345678}}"#));
        for _ in 0..3 {
            assert_eq!(redact(&text), expected);
            (text, expected) = (json!(text).to_string(), json!(expected).to_string());
        }
    }
    check("password: §\nport: 5432", "12345678");
}

#[test]
fn passwords_in_urls() {
    check("postgres://admin:§@db.example/app", "swordfish");
    check("redis://:§@cache.example", "p@ss#1");
    check(r"https:\/\/me:§@example.com\/", "x1");
}

#[test]
fn private_keys() {
    let (begin, end, line) = (boundary("BEGIN"), boundary("END"), random(64));
    let body = format!("{line}\n{line}\r\nAb+/cw==");
    check(&format!("Key:\n{begin}\n§\n{end}\nDone."), &body);
    check(&format!("{begin} § {end}"), &format!("{line} {line} Ab=="));
    check(&format!("{begin}\nProc-Type: 4,ENCRYPTED\n\n§\n{end}"), &body);
    check(&format!(r#"{{"a":"{begin}\n§\n{end}"}}"#), &format!(r"{line}\/\u002Bx\n{line}"));
    check(&format!(r#"["{begin}", "§", "§", "{end}"]"#), &line);
    for cut in [10, 64, 67, 100] {
        check(&format!("{begin}\n§"), &body[..cut]);
        check(&format!(r#"{{"a":"{begin}\n§","next":1}}"#), &body[..cut].replace('\n', r"\n"));
    }
    check(&format!("{begin}\n§\nThat is all."), &line);
    assert_eq!(
        redact(&format!(r#"["{begin}","{line}","Ab==","{end}"]"#)),
        format!(r#"["{begin}","REDACTED","REDACTED","{end}"]"#),
    );
}

#[test]
fn innocent_text_stays() {
    let mention =
        format!("It starts with {} and ends with {}.", boundary("BEGIN"), boundary("END"));
    for text in [
        "",
        "task-management-system-overview, risk-2fa-v2-assessment-framework",
        "sk-learn-compatible-estimators hf_hub_download_with_retry xai-methods-in-2024-and-beyond",
        "the bearer of news, bearer instruments, Bearer YOUR_API_KEY, Authorization: Bearer $TOKEN",
        "Basic authentication, basic understanding, basic JavaScript, Basic HTML5/CSS3",
        r#"{"token": "internationalization", "max_tokens": 4096, "secret": false, "key": "a1b2c3d4"}"#,
        r#"{"password": "string", "api_key": "<your key>", "token": 1.2345678e9, "pwd": null}"#,
        r#"{"password": "must have at least 8 characters"}"#,
        r#"["password:", 12345678, "x"]"#,
        "password = input()\napi_key = os.environ['KEY']\nPWD=/srv/app1\nPASSWORD=${PASSWORD}",
        "Forgot your password: click here. The secret: practice.",
        "https://example.com:8080/a@b https://example.com:80?to=a@b ssh://git@example.com",
        "commit 3fce3b5b0a1d4c6e8f7a9b2c5d4e6f708192a3b4",
        &mention,
    ] {
        assert!(matches!(redact(text), Cow::Borrowed(_)), "{text} became {}", redact(text));
    }
}

#[test]
fn valid_json_stays_valid() {
    let (begin, end, long) = (boundary("BEGIN"), boundary("END"), random(40));
    let pieces = [
        "password", "token", ":", "=", " ", "\"", "'", "\\", "\n", "\r", "\u{1}", "é", ",", "}",
        "/", "@", "://", "pm_", "8_", "sk-", "bearer ", "a1b2", &begin, &end, &long, "u0061",
        "u0022", "x3d", "Ā",
    ];
    let mut rng = Rng::with_seed(1);
    let mut changed = 0;
    for _ in 0..5000 {
        let [a, b, c, d]: [String; 4] = std::array::from_fn(|_| {
            (0..rng.usize(..7)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
        });
        let json = json!([a, 12345678, { b: c }, { d.clone(): 1234 }, d, true, end]).to_string();
        let json = json.replace('Ā', [r"\u0022", r"\u005c", r"\u003d", r"\u006e"][rng.usize(..4)]);
        let redacted = redact(&json);
        let value: Value = serde_json::from_str(&redacted).expect(&json);
        assert_eq!((&value[1], &value[5]), (&json!(12345678), &json!(true)), "{json}");
        changed += usize::from(redacted != json);
    }
    assert!(changed > 300, "{changed}");
}

/// Quadratic time would show as a test that does not end.
#[test]
fn long_runs_of_near_misses() {
    let begin = boundary("BEGIN");
    for unit in
        ["token=", "token='", r#"token=\""#, "sk-", "a password: b ", "://a:", "\\", "a&", &begin]
    {
        let text = format!("token={}", unit.repeat(100_000 / unit.len()));
        assert!(redact(&text) == text, "{unit}");
    }
    assert!(matches!(redact(&"-eyJ".repeat(25_000)), Cow::Borrowed(_)));
}
