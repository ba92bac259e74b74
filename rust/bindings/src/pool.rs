//! The worker threads, and how Python waits for them.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::num::NonZero;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use charrec_core::Cancel;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::convert::raise;

/// How often the waiting thread looks for Ctrl-C and reports progress.
const TICK: Duration = Duration::from_millis(50);

/// A number of worker threads. They start when they are first needed.
#[pyclass(frozen, from_py_object, module = "charrec._core")]
#[derive(Clone)]
pub struct Pool(Arc<Workers>);

struct Workers {
    count: usize,
    /// With the process that started them: a forked child inherits the pool but not its threads.
    /// Locked only while the interpreter is held, so a fork never finds it locked.
    started: Mutex<Option<(u32, ManuallyDrop<Arc<ThreadPool>>)>>,
}

impl Drop for Workers {
    fn drop(&mut self) {
        let started = self.started.get_mut().unwrap_or_else(PoisonError::into_inner).take();
        // Dropping an inherited pool would signal threads that do not exist here.
        if let Some((_, threads)) = started.filter(|(process, _)| *process == std::process::id()) {
            drop(ManuallyDrop::into_inner(threads));
        }
    }
}

#[pymethods]
impl Pool {
    /// At most so many, and no more than there are cores.
    #[new]
    fn new(threads: NonZero<usize>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self(Arc::new(Workers { count: threads.get().min(cores), started: Mutex::default() }))
    }
}

impl Pool {
    /// The calling thread's own, else the one that the process is limited to, else every core.
    fn current(_: Python) -> Self {
        static ALL_CORES: LazyLock<Pool> = LazyLock::new(|| Pool::new(NonZero::<usize>::MAX));
        thread_pool().or_else(|| locked(&PROCESS_POOL).clone()).unwrap_or_else(|| ALL_CORES.clone())
    }

    fn threads(&self) -> PyResult<Arc<ThreadPool>> {
        let mut started = locked(&self.0.started);
        if let Some((_, threads)) =
            started.as_ref().filter(|(process, _)| *process == std::process::id())
        {
            return Ok(Arc::clone(threads));
        }
        let threads = ThreadPoolBuilder::new().num_threads(self.0.count).build();
        let threads =
            Arc::new(threads.map_err(|error| PyRuntimeError::new_err(error.to_string()))?);
        *started = Some((std::process::id(), ManuallyDrop::new(Arc::clone(&threads))));
        Ok(threads)
    }
}

static PROCESS_POOL: Mutex<Option<Pool>> = Mutex::new(None);
thread_local!(static THREAD_POOL: RefCell<Option<Pool>> = const { RefCell::new(None) });

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[pyfunction]
pub fn set_process_pool(pool: Option<Pool>) {
    *locked(&PROCESS_POOL) = pool;
}

#[pyfunction]
pub fn set_thread_pool(pool: Option<Pool>) {
    THREAD_POOL.set(pool);
}

#[pyfunction]
pub fn thread_pool() -> Option<Pool> {
    THREAD_POOL.with_borrow(Clone::clone)
}

/// The number that a call from this thread would use.
#[pyfunction]
pub fn threads(py: Python) -> usize {
    Pool::current(py).0.count
}

/// Runs `work` on the pool with the interpreter released. Ctrl-C cancels it.
pub fn run<T: Send>(
    py: Python,
    work: impl FnOnce(&Cancel) -> charrec_core::Result<T> + Send,
) -> PyResult<T> {
    run_watched(py, work, |_| Ok(()))
}

/// As [`run`], calling `watch` at every tick. Its error also cancels the work.
pub fn run_watched<T: Send>(
    py: Python,
    work: impl FnOnce(&Cancel) -> charrec_core::Result<T> + Send,
    mut watch: impl FnMut(Python) -> PyResult<()> + Send,
) -> PyResult<T> {
    let pool = Pool::current(py).threads()?;
    let cancel = &Cancel::default();
    // Signals reach only the calling thread, so that one waits and a worker computes.
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move |_| drop(sender.send(work(cancel))));
            loop {
                match receiver.recv_timeout(TICK) {
                    Ok(result) => return result.map_err(raise),
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals().and_then(|()| watch(py)))
                            .inspect_err(|_| cancel.raise())?;
                    }
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyRuntimeError::new_err("a worker thread died"));
                    }
                }
            }
        })
    })
}

/// The bytes that this process could still take, within its container if it has one.
pub fn free_memory() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let contained =
        system.cgroup_limits().map(|group| group.total_memory.saturating_sub(group.rss));
    let free = system.available_memory().min(contained.unwrap_or(u64::MAX));
    // A limit on the address space (`ulimit -v`) shows only when it is asked for.
    let granted = |&bytes: &u64| Vec::<u8>::new().try_reserve_exact(bytes as usize).is_ok();
    std::iter::successors(Some(free), |bytes| Some(bytes / 4 * 3)).find(granted).unwrap_or(0)
}
