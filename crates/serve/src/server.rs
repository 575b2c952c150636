//! Connections, limits and replies.

use std::convert::Infallible;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use cairn_core::{Error, ErrorKind, Result, Stop};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use crate::guard::{Guard, HostName};

const MAX_HEADER_BYTES: usize = 64 << 10;
const MAX_BODY_BYTES: usize = 1 << 20;
const MAX_CONNECTIONS: usize = 128;
/// Calls that are worked on at once. Others wait their turn.
const MAX_CALLS: usize = 8;
/// For a request to arrive, and for a call to be answered.
const READ_TIME: Duration = Duration::from_secs(10);
const CALL_TIME: Duration = Duration::from_secs(40);
const GLANCE: Duration = Duration::from_millis(50);
const HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];
const JSON: &str = "application/json";

/// What is served.
pub trait Site: Send + Sync + 'static {
    /// The media type and the content at a path.
    fn file(&self, path: &str) -> Option<(&'static str, &'static str)>;

    /// Answers `POST /api/NAME`, on a thread of its own. `stop` rises when nobody waits any more.
    fn call(&self, name: &str, request: Value, stop: &Stop) -> Result<Value>;
}

pub struct Server {
    listener: TcpListener,
    pub address: SocketAddr,
}

struct Shared<S> {
    site: S,
    guard: Guard,
    calls: Arc<Semaphore>,
}

/// hyper drops a request's future when its connection closes.
struct StopOnDrop(Stop);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.raise();
    }
}

type Reply = Response<Full<Bytes>>;

impl Server {
    pub fn bind(wanted: SocketAddr) -> Result<Self> {
        let bind = || -> std::io::Result<Self> {
            let listener = TcpListener::bind(wanted)?;
            listener.set_nonblocking(true)?;
            Ok(Self { address: listener.local_addr()?, listener })
        };
        bind().map_err(|cause| Error::input(format!("cannot listen on {wanted}: {cause}")))
    }

    /// Serves until `stop` is raised. It answers to its address, to `localhost` and to `allowed`.
    pub fn run(self, site: impl Site, allowed: &[HostName], stop: &Stop) -> Result<()> {
        let failed = |cause: std::io::Error| {
            Error::new(ErrorKind::Internal, format!("cannot serve: {cause}"))
        };
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        let shared = Arc::new(Shared {
            site,
            guard: Guard { address: self.address.ip(), allowed: allowed.to_vec() },
            calls: Arc::new(Semaphore::new(MAX_CALLS)),
        });
        let connections = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener).map_err(failed)?;
            while !stop.is_raised() {
                let stream = match timeout(GLANCE, listener.accept()).await {
                    Ok(Ok((stream, _))) => stream,
                    Ok(Err(_)) => {
                        sleep(GLANCE).await;
                        continue;
                    }
                    Err(_) => continue,
                };
                let Ok(permit) = Arc::clone(&connections).try_acquire_owned() else { continue };
                let shared = Arc::clone(&shared);
                tokio::spawn(async move {
                    let service = service_fn(|request| async {
                        Ok::<_, Infallible>(answer(&shared, request).await)
                    });
                    let mut http = http1::Builder::new();
                    http.timer(TokioTimer::new())
                        .header_read_timeout(READ_TIME)
                        .max_buf_size(MAX_HEADER_BYTES);
                    let _ = http.serve_connection(TokioIo::new(stream), service).await;
                    drop(permit);
                });
            }
            Ok(())
        })
    }
}

async fn answer<S: Site>(shared: &Arc<Shared<S>>, request: Request<Incoming>) -> Reply {
    if let Err(error) = shared.guard.check(request.headers()) {
        return refusal(StatusCode::FORBIDDEN, &error.to_string());
    }
    let path = request.uri().path().to_owned();
    match (request.method(), path.strip_prefix("/api/"), shared.site.file(&path)) {
        (&Method::GET | &Method::HEAD, _, Some((kind, content))) => {
            reply(StatusCode::OK, kind, content.into())
        }
        (&Method::POST, Some(name), _) => match read_json(request).await {
            Ok(body) => timeout(CALL_TIME, call(shared, name.to_owned(), body))
                .await
                .unwrap_or_else(|_| refusal(StatusCode::SERVICE_UNAVAILABLE, "it took too long")),
            Err((status, message)) => refusal(status, &message),
        },
        _ => refusal(StatusCode::NOT_FOUND, "there is nothing here"),
    }
}

async fn read_json(request: Request<Incoming>) -> Result<Value, (StatusCode, String)> {
    // A form on another site cannot send this type.
    if !request
        .headers()
        .get(CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(JSON.as_bytes()))
    {
        return Err((StatusCode::UNSUPPORTED_MEDIA_TYPE, format!("a call is {JSON}")));
    }
    match timeout(READ_TIME, Limited::new(request.into_body(), MAX_BODY_BYTES).collect()).await {
        Ok(Ok(body)) => serde_json::from_slice(&body.to_bytes())
            .map_err(|cause| (StatusCode::BAD_REQUEST, format!("the call is not JSON: {cause}"))),
        Ok(Err(_)) => {
            Err((StatusCode::PAYLOAD_TOO_LARGE, String::from("a call has at most 1 MiB")))
        }
        Err(_) => Err((StatusCode::REQUEST_TIMEOUT, String::from("the call did not arrive"))),
    }
}

async fn call<S: Site>(shared: &Arc<Shared<S>>, name: String, body: Value) -> Reply {
    let permit = Arc::clone(&shared.calls).acquire_owned().await;
    let waiting = StopOnDrop(Stop::new());
    let stop = waiting.0.clone();
    let shared = Arc::clone(shared);
    let work = tokio::task::spawn_blocking(move || {
        let _permit = permit;
        shared.site.call(&name, body, &stop)
    });
    match work.await {
        Ok(Ok(value)) => reply(StatusCode::OK, JSON, value.to_string().into()),
        Ok(Err(error)) if error.is_bad_input() => {
            refusal(StatusCode::BAD_REQUEST, &error.to_string())
        }
        Ok(Err(error)) => refusal(StatusCode::UNPROCESSABLE_ENTITY, &error.to_string()),
        Err(_) => {
            refusal(StatusCode::INTERNAL_SERVER_ERROR, "a fault in the program stopped the call")
        }
    }
}

fn refusal(status: StatusCode, message: &str) -> Reply {
    reply(status, JSON, json!({ "error": message }).to_string().into())
}

fn reply(status: StatusCode, kind: &'static str, content: Bytes) -> Reply {
    let mut response = Response::new(Full::new(content));
    *response.status_mut() = status;
    for (name, value) in HEADERS.into_iter().chain([("content-type", kind)]) {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
