//! The routes act only in the server's workspace. `elsewhere` is another folder of the sandbox.

use serde_json::json;

use super::{Site, drop_in};

#[test]
fn a_request_cannot_name_another_workspace_or_a_module_outside() {
    let site = Site::start(&[]);
    let pack = drop_in(&site.sandbox, "env_template", "elsewhere/custom/envs/env");
    for other in ["elsewhere", "work/../elsewhere", "work/custom", "absent"] {
        let body = json!({"workspace_path": site.sandbox.path(other), "user_request": "a garden"});
        for route in ["scan", "test", "clean", "workflow/runs"] {
            assert_eq!(site.send(route, body.clone()).status, 403, "{route} {other}");
        }
    }
    let validate = format!("workflow/runs/{}/validate", site.start_run());
    let paths = [
        json!(site.sandbox.path(&pack)),
        json!(format!("../{pack}")),
        json!("absent/../../elsewhere"),
    ];
    for path in paths {
        let body = json!({"module_path": path, "class_name": "EnvTemplate"});
        assert_eq!(site.send(&validate, body).status, 403, "{path}");
    }
    assert!(!site.sandbox.path("elsewhere/.agentsociety").exists());
}

#[cfg(unix)]
mod links {
    use std::fs;

    use super::*;
    use crate::support::{assert_mentions, column};

    fn link(site: &Site, name: &str, to: &str) {
        let name = site.sandbox.path(name);
        fs::create_dir_all(name.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(site.sandbox.path(to), name).unwrap();
    }

    #[test]
    fn a_link_is_followed_only_within_the_workspace() {
        let site = Site::start(&[]);
        let outside = drop_in(&site.sandbox, "misfits", "elsewhere/misfits");
        let inside = drop_in(&site.sandbox, "env_template", "work/store/env");
        link(&site, "work/custom/agents", "elsewhere");
        link(&site, "work/custom/envs/file.so", &outside);
        link(&site, "work/custom/envs/folder", "elsewhere");
        link(&site, "work/custom/envs/inside.so", &inside);
        link(&site, "work/custom/envs/loop", "work/custom/envs");
        site.sandbox.write("work/custom/envs/source/Cargo.toml", "[package]");
        link(&site, "work/custom/envs/source/src", "elsewhere");

        let scanned = site.scan();
        let errors = scanned["errors"].as_array().unwrap();
        let barred = ["agents: it", "envs/file.so: it", "envs/folder: it", "envs/source: its src"];
        assert_eq!(errors.len(), barred.len(), "{scanned}");
        for (error, start) in errors.iter().zip(barred) {
            assert_mentions(error, &[&format!("custom/{start} is a link that leads out")]);
        }
        assert_eq!(column(&site.get("list")["envs"], "type"), ["EnvTemplate"]);

        let validate = format!("workflow/runs/{}/validate", site.start_run());
        let naming = |path| json!({"module_path": path, "class_name": "EnvTemplate"});
        assert_eq!(site.send(&validate, naming("custom/envs/file.so")).status, 403);
        assert_eq!(site.post(&validate, naming("custom/envs/inside.so"))["success"], true);
    }

    #[test]
    fn records_are_never_written_or_removed_through_a_link() {
        for (name, to) in [
            (".agentsociety", "elsewhere"),
            (".agentsociety/env_modules", "work/custom/env_modules"),
        ] {
            let site = Site::furnished();
            let mine = ["elsewhere", "work/custom"].map(|folder| {
                site.sandbox
                    .write(&format!("{folder}/env_modules/mine.json"), r#"{"is_custom": true}"#)
            });
            link(&site, &format!("work/{name}"), to);
            for route in ["scan", "clean"] {
                assert_eq!(site.send(route, json!({})).status, 403, "{route} {name}");
            }
            for file in mine {
                assert!(file.exists());
                assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
            }
        }
    }
}
