//! How much memory this process can have.

use std::fs;
use std::path::Path;

/// The machine's memory, or the lowest limit of the control groups that the process is in.
pub(super) fn memory() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    let [pages, page_size] =
        [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
    let physical = usize::try_from(pages * page_size).unwrap_or(usize::MAX);
    let membership = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    group_limits(&membership, Path::new("/sys/fs/cgroup")).fold(physical, usize::min)
}

/// The limits on the groups in `membership`, and on those above them. In a container only the top one may
/// be mounted.
fn group_limits(membership: &str, mounts: &Path) -> impl Iterator<Item = usize> {
    let groups = membership.lines().filter_map(move |line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        match controllers {
            "" => Some((mounts.to_owned(), group, "memory.max")),
            _ if controllers.split(',').any(|name| name == "memory") => {
                Some((mounts.join(controllers), group, "memory.limit_in_bytes"))
            }
            _ => None,
        }
    });
    groups.flat_map(|(mount, group, file)| {
        let limit_of =
            move |group| fs::read_to_string(mount.join(group).join(file)).ok()?.trim().parse().ok();
        Path::new(group).ancestors().filter_map(limit_of)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limits_of_a_group_and_of_those_above_it_count() {
        let mounts = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("a/b/memory.max", "max\n"),
            ("a/memory.max", "300\n"),
            ("other/memory.max", "1\n"),
            ("memory/memory.limit_in_bytes", "500\n"),
        ] {
            let file = mounts.path().join(file);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, limit).unwrap();
        }
        let limits = |membership| group_limits(membership, mounts.path()).collect::<Vec<_>>();
        assert_eq!(limits("0::/a/b\n"), [300]);
        assert_eq!(limits("4:memory:/not/mounted\n1:cpu:/other\n0::/\n"), [500]);
    }
}
