//! The user's tools, and the phone's side of a task's set-up and assertions. A refusal is a result in words,
//! and no error.

use soundstage_api::prelude::*;

use super::Carrier;
use super::device::{ApnName, ApnSettings, Device, MODES, Mode, PERMISSIONS};
use super::records::Service;
use super::screens::{no_app, on_off, speed_screen};
use crate::python::float_text;

const NO_REQUEST: &str = "You have not been asked to pay anything.";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Phone {
    device: Device,
    phone_number: Option<String>,
}

/// The phone of tau2-bench's telecom user.
#[app(class = "Tau2Phone", exact)]
impl Phone {
    /// Look at the status bar: the signal, the network, mobile data, Wi-Fi, the VPN and the battery.
    #[tool(callers(user))]
    pub fn check_status_bar(&self) -> String {
        self.device.status_bar()
    }

    /// Look at the network settings: airplane mode, the SIM card, the connection, data, roaming and Wi-Fi.
    #[tool(callers(user))]
    pub fn check_network_status(&self) -> String {
        self.device.network_screen()
    }

    /// See which kinds of cellular network the phone prefers.
    #[tool(callers(user))]
    pub fn check_network_mode_preference(&self) -> String {
        format!("The preferred network mode is {}.", self.device.network_mode_preference)
    }

    /// Choose which kinds of cellular network the phone uses. Newer ones are faster, and take more battery.
    #[tool(callers(user))]
    pub fn set_network_mode_preference(
        &mut self,
        ctx: &Context,
        /// The mode to use.
        mode: Mode,
    ) -> Result<String> {
        let Mode(mode) = mode;
        if !MODES.contains(&&*mode) {
            return Ok(self
                .device
                .after(&format!("`{mode}` is not a mode. The modes are {}.", MODES.join(", "))));
        }
        self.device.network_mode_preference = mode;
        self.search_after(ctx, &self.check_network_mode_preference())
    }

    /// Measure how fast the internet is.
    #[tool(callers(user))]
    pub fn run_speed_test(&self, ctx: &Context) -> Result<String> {
        Ok(speed_screen(self.device.speed(&self.service(ctx)?)))
    }

    /// Turn airplane mode on or off. While it is on, nothing wireless works.
    #[tool(callers(user))]
    pub fn toggle_airplane_mode(&mut self, ctx: &Context) -> Result<String> {
        self.device.set_airplane_mode(!self.device.airplane_mode);
        self.search_after(
            ctx,
            &format!("Airplane mode is now {}.", on_off(self.device.airplane_mode)),
        )
    }

    /// See whether the SIM card is active, missing or locked.
    #[tool(callers(user))]
    pub fn check_sim_status(&self) -> &str {
        self.device.sim_screen()
    }

    /// Take the SIM card out, and put it back in.
    #[tool(callers(user))]
    pub fn reseat_sim_card(&mut self, ctx: &Context) -> Result<String> {
        self.device.sim_card_missing = false;
        self.search_after(ctx, "The SIM card is back in its place.")
    }

    /// Turn mobile data on or off.
    #[tool(callers(user))]
    pub fn toggle_data(&mut self, ctx: &Context) -> Result<String> {
        self.device.data_enabled ^= true;
        self.search_after(ctx, &format!("Mobile data is now {}.", on_off(self.device.data_enabled)))
    }

    /// Turn data roaming on or off. It lets the phone use data outside its carrier's network.
    #[tool(callers(user))]
    pub fn toggle_roaming(&mut self, ctx: &Context) -> Result<String> {
        self.device.roaming_enabled ^= true;
        self.search_after(
            ctx,
            &format!("Data roaming is now {}.", on_off(self.device.roaming_enabled)),
        )
    }

    /// See whether the data saver limits the use of data.
    #[tool(callers(user))]
    pub fn check_data_restriction_status(&self) -> &str {
        if self.device.data_saver_mode {
            "The data saver is on, and limits the use of data."
        } else {
            "The data saver is off."
        }
    }

    /// Turn the data saver on or off. It slows the internet down.
    #[tool(callers(user))]
    pub fn toggle_data_saver_mode(&mut self) -> String {
        self.device.data_saver_mode ^= true;
        self.device
            .after(&format!("The data saver is now {}.", on_off(self.device.data_saver_mode)))
    }

    /// Look at the APN settings, by which the phone reaches mobile data and sends picture messages.
    #[tool(callers(user))]
    pub fn check_apn_settings(&self) -> String {
        self.device.apn_screen()
    }

    /// Replace the APN settings.
    #[tool(callers(user))]
    pub fn set_apn_settings(
        &mut self,
        ctx: &Context,
        /// What is left out gets its default.
        apn_settings: ApnSettings,
    ) -> Result<String> {
        self.device.active_apn_settings = apn_settings;
        self.search_after(ctx, &format!("The APN is now {}.", self.device.apn_name()))
    }

    /// Put the APN settings back to their defaults.
    #[tool(callers(user))]
    pub fn reset_apn_settings(&mut self, ctx: &Context) -> Result<String> {
        self.device.active_apn_settings.reset_at_reboot = true;
        self.search_after(ctx, "The APN settings will be reset when the phone reboots.")
    }

    /// See whether Wi-Fi is on, and connected.
    #[tool(callers(user))]
    pub fn check_wifi_status(&self) -> &str {
        self.device.wifi_screen()
    }

    /// Turn Wi-Fi on or off.
    #[tool(callers(user))]
    pub fn toggle_wifi(&mut self) -> String {
        if self.device.airplane_mode {
            return self.device.after("Wi-Fi cannot be changed while airplane mode is on.");
        }
        self.device.wifi_enabled ^= true;
        self.device.wifi_connected &= self.device.wifi_enabled;
        self.device.after(&format!("Wi-Fi is now {}.", on_off(self.device.wifi_enabled)))
    }

    /// See whether calls go over Wi-Fi.
    #[tool(callers(user))]
    pub fn check_wifi_calling_status(&self) -> String {
        format!("Wi-Fi calling is {}.", on_off(self.device.wifi_calling_enabled))
    }

    /// Turn Wi-Fi calling on or off.
    #[tool(callers(user))]
    pub fn toggle_wifi_calling(&mut self) -> String {
        self.device.wifi_calling_enabled ^= true;
        self.device
            .after(&format!("Wi-Fi calling is now {}.", on_off(self.device.wifi_calling_enabled)))
    }

    /// See whether a VPN is connected, and how well it works.
    #[tool(callers(user))]
    pub fn check_vpn_status(&self) -> String {
        self.device.vpn_screen()
    }

    /// Connect to the VPN.
    #[tool(callers(user))]
    pub fn connect_vpn(&mut self) -> String {
        match std::mem::replace(&mut self.device.vpn_connected, true) {
            true => "The VPN is already connected.".into(),
            false => self.device.after("The VPN is now connected."),
        }
    }

    /// Disconnect from the VPN.
    #[tool(callers(user))]
    pub fn disconnect_vpn(&mut self) -> String {
        let was_connected = std::mem::take(&mut self.device.vpn_connected);
        self.device.after(if was_connected {
            "The VPN is now disconnected."
        } else {
            "No VPN was connected."
        })
    }

    /// List the apps on the phone.
    #[tool(callers(user))]
    pub fn check_installed_apps(&self) -> String {
        format!(
            "The phone has these apps: {}.",
            Vec::from_iter(self.device.app_statuses.keys().cloned()).join(", ")
        )
    }

    /// Look at an app's status, with its permissions.
    #[tool(callers(user))]
    pub fn check_app_status(
        &self,
        /// The app's name, as the list of apps has it.
        app_name: &str,
    ) -> String {
        self.device.app_screen(app_name)
    }

    /// See what an app is permitted to use.
    #[tool(callers(user))]
    pub fn check_app_permissions(
        &self,
        /// The app's name, as the list of apps has it.
        app_name: &str,
    ) -> String {
        self.device.app_screen(app_name)
    }

    /// Permit an app to use something.
    #[tool(callers(user))]
    pub fn grant_app_permission(
        &mut self,
        /// The app's name, as the list of apps has it.
        app_name: &str,
        /// One of sms, storage, phone and network.
        permission: &str,
    ) -> String {
        let permission = permission.to_lowercase();
        let news = match self.device.app_statuses.get_mut(app_name) {
            None => format!("That cannot be granted. {}", no_app(app_name)),
            Some(app) if PERMISSIONS.contains(&&*permission) => {
                app.permissions.insert(permission.clone(), true);
                format!("The app `{app_name}` now has the permission {permission}.")
            }
            Some(_) => {
                format!("`{permission}` is not a permission. Those are {}.", PERMISSIONS.join(", "))
            }
        };
        self.device.after(&news)
    }

    /// See whether the messaging app can send picture messages (MMS).
    #[tool(callers(user))]
    pub fn can_send_mms(&self, ctx: &Context) -> Result<String> {
        let can = if self.device.can_send_mms(&self.service(ctx)?) { "can" } else { "cannot" };
        Ok(format!("The messaging app {can} send MMS."))
    }

    /// Turn the phone off and on again, which restarts its connections.
    #[tool(callers(user))]
    pub fn reboot_device(&mut self, ctx: &Context) -> Result<String> {
        if !self.device.active_apn_settings.reset_at_reboot {
            return self.search_after(ctx, "The phone has restarted.");
        }
        self.device.active_apn_settings = ApnSettings::default();
        self.search_after(ctx, "The phone has restarted, and its APN settings are reset.")
    }

    /// See whether the agent has asked you to pay a bill.
    #[tool(callers(user))]
    pub fn check_payment_request(&self, ctx: &Context) -> Result<String> {
        Ok(self.service(ctx)?.payment_request.map_or(NO_REQUEST.into(), |(bill, amount)| {
            format!("You are asked to pay {} USD for bill {bill}.", float_text(amount))
        }))
    }

    /// Pay the bill that the agent has asked you to pay.
    #[tool(callers(user))]
    pub fn make_payment(&mut self, ctx: &mut Context) -> Result<String> {
        let Some((bill, amount)) = self.service(ctx)?.payment_request else {
            return Ok(NO_REQUEST.into());
        };
        ctx.call(Carrier::named(Carrier::NAME).settle(&bill))?;
        Ok(format!("You have paid {} USD for bill {bill}.", float_text(amount)))
    }

    /// Tie the phone to a line.
    #[tool(callers(setup))]
    pub fn set_user_info(&mut self, _name: String, phone_number: String) {
        self.phone_number = Some(phone_number);
    }

    /// Say where the user is.
    #[tool(callers(setup))]
    pub fn set_user_location(&mut self, abroad: bool) {
        self.device.is_abroad = abroad;
    }

    /// Set Wi-Fi calling, and whether MMS go over it.
    #[tool(callers(setup))]
    pub fn set_wifi_calling(&mut self, enabled: bool, mms_over_wifi: Option<bool>) {
        self.device.wifi_calling_enabled = enabled;
        self.device.wifi_calling_mms_over_wifi =
            mms_over_wifi.unwrap_or(self.device.wifi_calling_mms_over_wifi);
    }

    /// Take a permission from an app.
    #[tool(callers(setup))]
    pub fn remove_app_permission(&mut self, app_name: &str, permission: &str) -> Result<()> {
        let app = self.device.app_statuses.get_mut(app_name).with_context(|| no_app(app_name))?;
        app.permissions.insert(permission.to_lowercase(), false);
        Ok(())
    }

    /// Turn the data saver on.
    #[tool(callers(setup))]
    pub fn turn_data_saver_mode_on(&mut self) {
        self.device.data_saver_mode = true;
    }

    /// Remove the address for MMS.
    #[tool(callers(setup))]
    pub fn break_apn_mms_setting(&mut self) {
        self.device.active_apn_settings.mmsc_url = None;
    }

    /// Connect a VPN that works poorly.
    #[tool(callers(setup))]
    pub fn break_vpn(&mut self) {
        (self.device.vpn_connected, self.device.is_vpn_poor) = (true, true);
    }

    /// Turn airplane mode on.
    #[tool(callers(setup))]
    pub fn turn_airplane_mode_on(&mut self, ctx: &Context) -> Result<()> {
        self.device.set_airplane_mode(true);
        self.simulate_network_search(ctx)
    }

    /// Turn mobile data off.
    #[tool(callers(setup))]
    pub fn turn_data_off(&mut self, ctx: &Context) -> Result<()> {
        self.device.data_enabled = false;
        self.simulate_network_search(ctx)
    }

    /// Turn data roaming on.
    #[tool(callers(setup))]
    pub fn turn_roaming_on(&mut self, ctx: &Context) -> Result<()> {
        self.device.roaming_enabled = true;
        self.simulate_network_search(ctx)
    }

    /// Turn data roaming off.
    #[tool(callers(setup))]
    pub fn turn_roaming_off(&mut self, ctx: &Context) -> Result<()> {
        self.device.roaming_enabled = false;
        self.simulate_network_search(ctx)
    }

    /// Loosen the SIM card.
    #[tool(callers(setup))]
    pub fn unseat_sim_card(&mut self, ctx: &Context) -> Result<()> {
        self.device.sim_card_missing = true;
        self.simulate_network_search(ctx)
    }

    /// Lock the SIM card with its `pin` or its `puk`.
    #[tool(callers(setup))]
    pub fn lock_sim_card(&mut self, ctx: &Context, mode: &str) -> Result<()> {
        self.device.sim_card_status = format!("locked_{mode}");
        self.simulate_network_search(ctx)
    }

    /// Give the APN a name that does not work.
    #[tool(callers(setup))]
    pub fn break_apn_settings(&mut self, ctx: &Context) -> Result<()> {
        self.device.active_apn_settings.apn_name = ApnName::Broken;
        self.simulate_network_search(ctx)
    }

    /// Look for a network.
    #[tool(callers(setup))]
    pub fn simulate_network_search(&mut self, ctx: &Context) -> Result<()> {
        self.service(ctx).map(|service| self.device.search(&service))
    }

    /// Whether the cellular connection has this status.
    #[tool(callers(setup))]
    pub fn assert_service_status(&self, expected_status: &str) -> bool {
        self.device.network_connection_status == expected_status
    }

    /// Whether mobile data works, or does not.
    #[tool(callers(setup))]
    pub fn assert_mobile_data_status(&self, ctx: &Context, expected_status: bool) -> Result<bool> {
        Ok(self.device.has_data(&self.service(ctx)?) == expected_status)
    }

    /// Whether MMS can be sent, or cannot.
    #[tool(callers(setup))]
    pub fn assert_can_send_mms(&self, ctx: &Context, expected_status: bool) -> Result<bool> {
        Ok(self.device.can_send_mms(&self.service(ctx)?) == expected_status)
    }

    /// Whether the internet is at least this fast, and has this rating.
    #[tool(callers(setup))]
    pub fn assert_internet_speed(
        &self,
        ctx: &Context,
        expected_speed: f64,
        expected_desc: Option<&str>,
    ) -> Result<bool> {
        let (speed, rating) =
            self.device.speed(&self.service(ctx)?).unwrap_or((0.0, "No Connection"));
        Ok(speed >= expected_speed
            && expected_desc.is_none_or(|it| it.eq_ignore_ascii_case(rating)))
    }
}

impl Phone {
    fn service(&self, ctx: &Context) -> Result<Service> {
        let ask = |number| ctx.ask(Carrier::named(Carrier::NAME).service(number));
        self.phone_number.as_ref().map_or(Ok(Service::default()), ask)
    }

    fn search_after(&mut self, ctx: &Context, news: &str) -> Result<String> {
        self.simulate_network_search(ctx).map(|()| self.device.after(news))
    }
}
