//! Keeping a server's password out of messages.

/// How a server's URL may begin.
pub const SERVER_SCHEMES: [&str; 2] = ["nats://", "tls://"];

/// `text` without the credentials of a server's URL, for messages that quote what was typed.
pub fn hide_secrets(text: &str) -> String {
    let start =
        SERVER_SCHEMES.iter().filter_map(|scheme| Some(text.find(scheme)? + scheme.len())).min();
    match (start, text.rfind('@')) {
        (Some(start), Some(end)) if start < end => format!("{}***{}", &text[..start], &text[end..]),
        _ => text.to_owned(),
    }
}
