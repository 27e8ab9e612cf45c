use std::any::Any;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A suite's shared data. An app may hold it in its state, where it takes no room: its snapshot is only a
/// digest. Keep what play changes in [`Edits`](super::Edits).
#[derive(Default)]
pub struct Shared<T> {
    digest: Arc<str>,
    data: Arc<T>,
}

type Loaded = Vec<(Arc<str>, Weak<dyn Any + Send + Sync>)>;

/// All shared data that is alive, so that a snapshot leads back to it.
fn loaded() -> MutexGuard<'static, Loaded> {
    static LOADED: Mutex<Loaded> = Mutex::new(Vec::new());
    LOADED.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T: Send + Sync + 'static> Shared<T> {
    pub(super) fn new(digest: &str, data: T) -> Self {
        let (shared, mut loaded) = (Self { digest: digest.into(), data: Arc::new(data) }, loaded());
        loaded.retain(|(_, data)| data.strong_count() > 0);
        loaded.push((shared.digest.clone(), Arc::<T>::downgrade(&shared.data)));
        shared
    }

    pub(super) fn find(digest: &str) -> Option<Self> {
        loaded().iter().filter(|(its, _)| **its == *digest).find_map(|(digest, data)| {
            Some(Self { digest: digest.clone(), data: data.upgrade()?.downcast().ok()? })
        })
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.data, &other.data)
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self { digest: self.digest.clone(), data: self.data.clone() }
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.data
    }
}

impl<T> Serialize for Shared<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.digest)
    }
}

impl<'de, T: Default + Send + Sync + 'static> Deserialize<'de> for Shared<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match &*String::deserialize(deserializer)? {
            "" => Ok(Self::default()),
            digest => Self::find(digest).ok_or_else(|| {
                D::Error::custom("it needs the data of a suite; name the task as PATH#ID")
            }),
        }
    }
}
