//! What a phone shows.

use super::device::{ApnName, Device, NONE};

pub fn on_off(is_on: bool) -> &'static str {
    if is_on { "on" } else { "off" }
}

impl Device {
    pub fn status_bar(&self) -> String {
        let (signal, technology) =
            (&self.network_signal_strength, &self.network_technology_connected);
        let has_data = self.data_enabled && technology != NONE;
        let cellular = [
            Some(if signal == NONE { "no signal".into() } else { format!("{signal} signal") }),
            (technology != NONE).then(|| technology.clone()),
            Some(if has_data { "data enabled" } else { "data disabled" }.into()),
            (has_data && self.data_saver_mode).then(|| "data saver".into()),
        ];
        let first =
            if self.airplane_mode { vec![Some("airplane mode".into())] } else { cellular.into() };
        let others = [
            (self.wifi_enabled && self.wifi_connected).then(|| "Wi-Fi connected".into()),
            self.vpn_connected.then(|| "VPN connected".into()),
            Some(format!("battery {}%", self.battery_level)),
        ];
        format!(
            "The status bar shows: {}",
            Vec::from_iter(first.into_iter().chain(others).flatten()).join(" | ")
        )
    }

    /// What has happened, and the status bar after it.
    pub fn after(&self, news: &str) -> String {
        format!("{news}\n{}", self.status_bar())
    }

    pub fn network_screen(&self) -> String {
        let rows = [
            ("Airplane mode", on_off(self.airplane_mode)),
            ("SIM card", self.sim_status()),
            ("Cellular connection", &self.network_connection_status),
            ("Signal", &self.network_signal_strength),
            ("Network type", &self.network_technology_connected),
            ("Mobile data", on_off(self.data_enabled)),
            ("Data roaming", on_off(self.roaming_enabled)),
            ("Wi-Fi", on_off(self.wifi_enabled)),
            ("Wi-Fi network", if self.wifi_connected { "connected" } else { "not connected" }),
        ];
        rows.map(|(name, value)| format!("{name}: {value}")).join("\n")
    }

    pub fn sim_screen(&self) -> &'static str {
        match self.sim_status() {
            "active" => "The SIM card is active.",
            "missing" => "The phone finds no SIM card.",
            "locked_pin" => "The SIM card is locked, and asks for its PIN.",
            _ => "The SIM card is locked, and asks for its PUK.",
        }
    }

    pub fn apn_name(&self) -> &'static str {
        if self.active_apn_settings.apn_name == ApnName::Broken { "broken" } else { "internet" }
    }

    pub fn apn_screen(&self) -> String {
        let address = self.active_apn_settings.mmsc_url.as_deref().filter(|url| !url.is_empty());
        format!(
            "APN name: {}\nMMSC URL, for picture messages: {}",
            self.apn_name(),
            address.unwrap_or("not set")
        )
    }

    pub fn wifi_screen(&self) -> &'static str {
        match (self.wifi_enabled, self.wifi_connected) {
            (false, _) => "Wi-Fi is off.",
            (true, false) => "Wi-Fi is on, and not connected to a network.",
            (true, true) => "Wi-Fi is on, and connected.",
        }
    }

    pub fn vpn_screen(&self) -> String {
        let performance = if self.is_vpn_poor { "poor" } else { "excellent" };
        match self.vpn_connected {
            true => format!(
                "The VPN is connected to 192.168.1.1 over OpenVPN. Server performance: {performance}."
            ),
            false => "The VPN is off.".into(),
        }
    }

    pub fn app_screen(&self, name: &str) -> String {
        match self.app_statuses.get(name).map(|app| app.granted()) {
            None => no_app(name),
            Some(granted) if granted.is_empty() => format!("The app `{name}` has no permissions."),
            Some(granted) => {
                format!("The app `{name}` has these permissions: {}.", granted.join(", "))
            }
        }
    }
}

pub fn no_app(name: &str) -> String {
    format!("The phone has no app `{name}`.")
}

pub fn speed_screen(speed: Option<(f64, &str)>) -> String {
    match speed {
        Some((speed, rating)) => {
            format!("The speed test gives {speed:.2} Mbps, which is {rating}.")
        }
        None => "The speed test failed: there is no connection.".into(),
    }
}
