//! The programs that a context keeps for [`Context::program_for`].

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use super::{Built, Program, ProgramBuilder};
use crate::sync::lock;
use crate::{Context, Result};

/// The number of keys at which a context discards all of its kept programs.
const MAX_KEY_COUNT: usize = 1024;

/// Locked during the build, so that other threads with the same key wait for its result.
type Entry = Arc<Mutex<Option<Arc<Built>>>>;

#[derive(Default)]
pub(crate) struct KeyedPrograms {
    /// A `HashMap<K, Entry>` for each key type `K`.
    maps: HashMap<TypeId, Box<dyn Any + Send>>,
    key_count: usize,
}

impl KeyedPrograms {
    /// The entry of `key`, and the programs that were evicted to make room for it.
    fn get_or_insert<K: Hash + Eq + Send + 'static>(&mut self, key: K) -> (Entry, Option<Self>) {
        if let Some(entry) = self.get_map::<K>().get(&key) {
            return (entry.clone(), None);
        }
        let evicted = (self.key_count >= MAX_KEY_COUNT).then(|| std::mem::take(self));
        self.key_count += 1;
        (self.get_map().entry(key).or_default().clone(), evicted)
    }

    fn get_map<K: Send + 'static>(&mut self) -> &mut HashMap<K, Entry> {
        let create_map = || Box::new(HashMap::<K, Entry>::new()) as _;
        let map = self.maps.entry(TypeId::of::<K>()).or_insert_with(create_map);
        map.downcast_mut().expect("each map is stored under its key type")
    }
}

impl Context {
    /// The program that `describe` sets up, built only the first time that this context is asked
    /// for `key`. This is for libraries that generate kernels: asking again costs one lookup.
    ///
    /// Threads that ask for an equal key wait for the one build, so `describe` must not ask for
    /// `key` itself. A failed build is not kept. Keys of different types differ, so a private key
    /// type keeps yours apart from others'. The context stores `key`, which therefore should not
    /// own an object of that context.
    pub fn program_for<K: Hash + Eq + Send + 'static>(
        &self,
        key: K,
        describe: impl FnOnce(ProgramBuilder<'_>) -> ProgramBuilder<'_>,
    ) -> Result<Program> {
        let (entry, evicted) = lock(&self.inner().programs).get_or_insert(key);
        if let Some(evicted) = evicted {
            self.lock().ledger.release(evicted);
        }
        let mut built = lock(&entry);
        if let Some(built) = &*built {
            return Ok(Program::new(self, built.clone(), None));
        }
        let program = describe(Program::builder(self)).build()?;
        *built = Some(program.0.built.clone());
        Ok(program)
    }
}
