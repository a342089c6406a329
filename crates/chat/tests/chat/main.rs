//! The client, over real HTTP on loopback.

mod classify;
mod https;
mod keys;
mod retries;
mod server;
mod streams;

use jsift_chat::{Client, Endpoint, Message};
use jsift_policy::Policy;
use server::Server;

const IDEAS: &str = r#"{"ideas": ["kite"]}"#;

fn client(server: &Server) -> Client {
    Client::new(Endpoint::new(&server.url).unwrap(), "m").sleeper(|_| {})
}

fn policy() -> Policy {
    Policy::from_toml("keys = ['ideas:array']\nreasoning = 'tagged'").unwrap()
}

/// The answer, or the code of the error.
fn ask(client: &Client) -> String {
    match client.ask(&policy(), &[Message::user("Ideas?")]) {
        Ok(answer) => answer.as_str().to_owned(),
        Err(error) => error.code().into_owned(),
    }
}
