//! The vtables, over requests to a pack that has handles in place of objects.

use std::sync::Arc;

use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{RResult, RStr};
use anyhow::Result;
use parking_lot::{Mutex, ReentrantMutex};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use soundstage_api::abi::{
    AppBox, ComponentBox, FactoryBox, HostRef, Instance, RawApp, RawComponent, RawFactory,
    RawScenario, RegistryRef, Reply, ScenarioBox, Status, Transition,
};
use soundstage_api::wire::group;

/// By their numbers on the way.
const STATUSES: [Status; 4] = [Status::OK, Status::REFUSED, Status::PANICKED, Status::UNSUPPORTED];

/// The operations that are entries of a vtable begin with a space, so that no named one can be mistaken
/// for them.
pub struct Request<'a> {
    /// 0 has the pack register.
    pub handle: u64,
    pub op: &'a str,
    pub body: &'a str,
    /// Those that nothing holds any more.
    pub dropped: &'a [u64],
}

pub struct Answer {
    pub status: u8,
    pub body: String,
    /// Of what was made, or 0.
    pub handle: u64,
}

/// Answers a pack's own operation and JSON with a status and a body.
pub type Host<'a> = dyn Fn(&str, &str) -> (u8, String) + 'a;

/// Carries requests to one pack. `host` may make further ones before it returns.
pub trait Transport: Send + Sync {
    fn exchange(&self, request: Request, host: &Host) -> Result<Answer>;
}

struct Connection {
    transport: Box<dyn Transport>,
    dropped: Mutex<Vec<u64>>,
}

struct Proxy {
    connection: Arc<Connection>,
    handle: u64,
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.connection.dropped.lock().extend(Some(self.handle).filter(|it| *it != 0));
    }
}

impl Proxy {
    fn send(
        &self,
        op: &str,
        body: &str,
        host: &dyn Fn(&str, &str) -> Reply,
    ) -> (Reply, Option<Self>) {
        // One lock for all packs, since each may call the others.
        static TURN: ReentrantMutex<()> = ReentrantMutex::new(());
        let (_turn, connection) = (TURN.lock(), &self.connection);
        let dropped = std::mem::take(&mut *connection.dropped.lock());
        let host = |op: &str, json: &str| {
            let Reply { status, body } = host(op, json);
            (STATUSES.iter().position(|it| *it == status).unwrap_or(1) as u8, body.into())
        };
        let broke = |how: String| (Reply { status: Status::PANICKED, body: how.into() }, None);
        let request = Request { handle: self.handle, op, body, dropped: &dropped };
        let Answer { status, body, handle } = match connection.transport.exchange(request, &host) {
            Ok(answer) => answer,
            Err(error) => return broke(format!("{error:#}")),
        };
        let made = (handle != 0).then(|| Self { connection: connection.clone(), handle });
        match STATUSES.get(usize::from(status)) {
            Some(&status)
                if status != Status::OK || serde_json::from_str::<IgnoredAny>(&body).is_ok() =>
            {
                (Reply { status, body: body.into() }, made)
            }
            _ => broke("gave an answer that is not JSON".into()),
        }
    }

    fn in_world(&self, op: &str, body: &str, host: &HostRef<'_>) -> (Reply, Option<Self>) {
        self.send(op, body, &|op, json| match op {
            " now" => Reply::ok(host.now().to_string()),
            " random" => Reply::ok(host.random().to_string()),
            _ => host.request(op.into(), json.into()),
        })
    }

    fn transition(&self, op: &str, body: &str, host: &HostRef<'_>) -> Transition {
        let (reply, next) = self.in_world(op, body, host);
        Transition { reply, next: next.map(|next| AppBox::from_value(next, TD_Opaque)).into() }
    }
}

impl RawApp for Proxy {
    fn call(&self, tool: u32, args: RStr<'_>, host: &HostRef<'_>) -> Transition {
        self.transition(&format!(" call {tool}"), &args, host)
    }

    fn request(&self, op: RStr<'_>, json: RStr<'_>, host: &HostRef<'_>) -> Transition {
        self.transition(&op, &json, host)
    }
}

impl RawScenario for Proxy {
    fn test(&self, event: RStr<'_>, position: u32, call: RStr<'_>, host: &HostRef<'_>) -> Reply {
        self.in_world(&format!(" test {position} {event}"), &call, host).0
    }

    fn request(&self, op: RStr<'_>, json: RStr<'_>, host: &HostRef<'_>) -> Reply {
        self.in_world(&op, &json, host).0
    }
}

impl RawComponent for Proxy {
    fn request(&self, op: RStr<'_>, json: RStr<'_>, host: &HostRef<'_>) -> Reply {
        self.in_world(&op, &json, host).0
    }
}

struct Factory {
    proxy: Proxy,
    group: String,
    is_procedure: bool,
}

impl RawFactory for Factory {
    fn create(&self, config: RStr<'_>, host: &HostRef<'_>) -> RResult<Instance, Reply> {
        let (reply, made) = self.proxy.in_world(" create", &config, host);
        let instance = made.map(|made| match &*self.group {
            group::APP => Instance::App(AppBox::from_value(made, TD_Opaque)),
            // A suite's reader is asked for by a bare name, and its scenario by an object.
            group::SCENARIO | group::SUITE if !self.is_procedure && !config.starts_with('"') => {
                Instance::Scenario(ScenarioBox::from_value(made, TD_Opaque))
            }
            _ => Instance::Other(ComponentBox::from_value(made, TD_Opaque)),
        });
        instance.ok_or(reply).into()
    }

    fn request(&self, op: RStr<'_>, json: RStr<'_>) -> Reply {
        self.proxy.send(&op, &json, &|op, _| Reply::unsupported(op)).0
    }
}

/// Does what a library's `register` does.
pub(crate) fn register(transport: Box<dyn Transport>, registry: &RegistryRef<'_>) -> Reply {
    #[derive(Deserialize)]
    struct Registered {
        pack: Value,
        components: Vec<(soundstage_api::wire::ComponentInfo, u64)>,
    }
    let connection = Arc::new(Connection { transport, dropped: Mutex::default() });
    let proxy = |handle| Proxy { connection: connection.clone(), handle };
    let (reply, _) =
        proxy(0).send(" register", "{}", &|op, json| registry.request(op.into(), json.into()));
    let Registered { pack, components } = match serde_json::from_str(&reply.body) {
        _ if reply.status != Status::OK => return Reply::refused(reply.body),
        Ok(registered) => registered,
        Err(error) => return Reply::refused(format!("described something wrongly: {error}")),
    };
    for (info, handle) in components {
        let factory = Factory {
            proxy: proxy(handle),
            group: info.group.clone(),
            is_procedure: info.is_procedure(),
        };
        let info = soundstage_engine::Json::of(&info);
        registry.add(info.text().into(), FactoryBox::from_value(factory, TD_Opaque));
    }
    Reply::ok(pack.to_string())
}
