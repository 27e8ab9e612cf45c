//! A phone's settings, and the connection that follows from them.

use soundstage_api::prelude::*;

use super::records::Service;
use crate::python::round2;

pub const NONE: &str = "none";
pub const MODES: [&str; 4] = ["4g_5g_preferred", "4g_only", "3g_only", "2g_only"];
pub const PERMISSIONS: [&str; 4] = ["sms", "storage", "phone", "network"];
const NO_SERVICE: &str = "no_service";

/// For each of the modes: the technology, its signal, and its speed in Mbps at full signal.
const NETWORKS: [(&str, &str, f64); 4] =
    [("5G", "excellent", 275.0), ("4G", "good", 55.0), ("3G", "fair", 3.0), ("2G", "poor", 0.25)];
const SIGNALS: [(&str, f64); 4] = [("poor", 0.2), ("fair", 0.5), ("good", 0.8), ("excellent", 1.0)];
/// Each is for the speeds below its own.
const RATINGS: [(f64, &str); 4] =
    [(1.0, "Very Poor"), (5.0, "Poor"), (25.0, "Fair"), (100.0, "Good")];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Device {
    pub sim_card_status: String,
    pub sim_card_missing: bool,
    pub airplane_mode: bool,
    pub network_signal_strength: String,
    pub network_technology_connected: String,
    pub network_connection_status: String,
    pub battery_level: i64,
    pub data_enabled: bool,
    pub roaming_enabled: bool,
    pub network_mode_preference: String,
    pub wifi_enabled: bool,
    pub wifi_connected: bool,
    pub wifi_calling_enabled: bool,
    pub wifi_calling_mms_over_wifi: bool,
    pub data_saver_mode: bool,
    pub vpn_connected: bool,
    pub active_apn_settings: ApnSettings,
    pub app_statuses: Map<String, AppStatus>,
    /// Once it is, every later connection is too.
    #[serde(default)]
    pub is_vpn_poor: bool,
    #[serde(default)]
    pub is_abroad: bool,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ApnSettings {
    pub apn_name: ApnName,
    pub reset_at_reboot: bool,
    mms_apn: Option<String>,
    pub mmsc_url: Option<String>,
    mms_proxy: Option<String>,
    mms_port: Option<i64>,
}

impl Default for ApnSettings {
    fn default() -> Self {
        Self {
            apn_name: ApnName::Internet,
            reset_at_reboot: false,
            mms_apn: Some("mms".into()),
            mmsc_url: Some("http://mms.carrier.com/mms/wapenc".into()),
            mms_proxy: None,
            mms_port: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ApnName {
    Internet,
    Broken,
}

// Any text, since a wrong one is refused in words and is no error.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Mode(#[schemars(extend("enum" = MODES))] pub String);

#[derive(Clone, Serialize, Deserialize)]
pub struct AppStatus {
    pub permissions: Map<String, bool>,
}

impl AppStatus {
    pub fn granted(&self) -> Vec<&'static str> {
        PERMISSIONS.into_iter().filter(|name| self.permissions.get(*name) == Some(&true)).collect()
    }
}

impl Device {
    pub fn sim_status(&self) -> &str {
        if self.sim_card_missing { "missing" } else { &self.sim_card_status }
    }

    /// The connection changes only here, so a line that is suspended stays connected until then.
    pub fn search(&mut self, service: &Service) {
        let can_connect = self.sim_status() == "active"
            && !self.airplane_mode
            && self.active_apn_settings.apn_name != ApnName::Broken
            && service.is_active;
        let mode = MODES.iter().position(|mode| *mode == self.network_mode_preference);
        let (technology, signal, _) =
            if can_connect { NETWORKS[mode.unwrap_or(1)] } else { (NONE, NONE, 0.0) };
        (self.network_technology_connected, self.network_signal_strength) =
            (technology.into(), signal.into());
        self.network_connection_status = if can_connect { "connected" } else { NO_SERVICE }.into();
    }

    pub fn set_airplane_mode(&mut self, is_on: bool) {
        (self.airplane_mode, self.wifi_connected) = (is_on, false);
        self.vpn_connected &= !is_on;
    }

    pub fn has_data(&self, service: &Service) -> bool {
        !self.airplane_mode
            && self.network_signal_strength != NONE
            && self.network_connection_status != NO_SERVICE
            && self.data_enabled
            && !service.is_out_of_data
            && (!self.is_abroad || self.roaming_enabled && service.allows_roaming)
    }

    /// In Mbps, with its rating; `None` with no data.
    pub fn speed(&self, service: &Service) -> Option<(f64, &'static str)> {
        let (.., full) =
            NETWORKS.into_iter().find(|(name, ..)| *name == self.network_technology_connected)?;
        let (_, signal) =
            SIGNALS.into_iter().find(|(name, _)| *name == self.network_signal_strength)?;
        let vpn = if self.vpn_connected && self.is_vpn_poor { 0.1 } else { 1.0 };
        let speed = round2(full * signal * (vpn * if self.data_saver_mode { 0.2 } else { 1.0 }));
        let rating =
            RATINGS.into_iter().find(|(below, _)| speed < *below).map_or("Excellent", |it| it.1);
        self.has_data(service).then_some((speed, rating))
    }

    pub fn can_send_mms(&self, service: &Service) -> bool {
        let granted =
            self.app_statuses.get("messaging").map(AppStatus::granted).unwrap_or_default();
        self.has_data(service)
            && self.network_technology_connected != "2G"
            && !(self.wifi_calling_enabled && self.wifi_calling_mms_over_wifi)
            // An empty address is shown as not set, and works.
            && self.active_apn_settings.mmsc_url.is_some()
            && ["sms", "storage"].iter().all(|needed| granted.contains(needed))
    }
}
