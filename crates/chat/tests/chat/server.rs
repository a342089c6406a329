//! A scripted HTTP server on loopback.

// The command's tests use this file too, and neither side needs all of it.
#![allow(dead_code)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

/// What to do with one connection, once its request is read.
pub type Step = Box<dyn FnOnce(&mut TcpStream) + Send>;

#[derive(Clone)]
pub struct Seen {
    pub head: String,
    pub body: Value,
}

pub struct Server {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Server {
    /// Requests past the end of the script are counted too, and get a 418.
    pub fn start(script: impl IntoIterator<Item = Step>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let server = Self { url, seen: Arc::default() };
        let (seen, mut script) = (server.seen.clone(), Vec::from_iter(script).into_iter());
        thread::spawn(move || {
            for mut socket in listener.incoming().flatten() {
                let request = read_request(&mut socket);
                seen.lock().unwrap().push(request);
                script.next().unwrap_or_else(|| respond(418, "", ""))(&mut socket);
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }
}

pub fn read_request(socket: impl Read) -> Seen {
    let (mut reader, mut head) = (BufReader::new(socket), String::new());
    while reader.read_line(&mut head).unwrap() > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    Seen { head, body: serde_json::from_slice(&body).unwrap_or_default() }
}

/// A response that ends when the connection closes. Each header must end in CRLF.
pub fn respond(status: u16, headers: &str, body: &str) -> Step {
    let text = format!("HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}\r\n{body}");
    Box::new(move |socket| _ = socket.write_all(text.as_bytes()))
}

pub fn stopped(content: &str, reason: &str) -> Step {
    let body = json!({"choices": [{"message": {"content": content}, "finish_reason": reason}]});
    respond(200, "content-type: application/json\r\n", &body.to_string())
}

pub fn reply(content: &str) -> Step {
    stopped(content, "stop")
}

pub fn events(body: &str) -> Step {
    respond(200, "content-type: text/event-stream\r\n", body)
}

pub fn delta(delta: Value) -> String {
    format!("data: {}\n\n", json!({"choices": [{"index": 0, "delta": delta}]}))
}

pub fn text(content: &str) -> String {
    delta(json!({"content": content}))
}

pub fn stop(reason: &str) -> String {
    format!("data: {}\n\n", json!({"choices": [{"delta": {}, "finish_reason": reason}]}))
}

/// After `start`, sends `padding` until the client hangs up.
pub fn endless(start: Step, padding: &'static str) -> Step {
    Box::new(move |socket| {
        start(socket);
        while socket.write_all(padding.as_bytes()).is_ok() {
            thread::sleep(std::time::Duration::from_millis(1));
        }
    })
}
