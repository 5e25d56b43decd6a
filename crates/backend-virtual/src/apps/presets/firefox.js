// Deskhand puts these into a profile once, ahead of what is there. This one marks that as done.
user_pref("deskhand.presets", 1);
// Firefox opens on the page that was asked for.
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("browser.startup.page", 0);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.sessionstore.resume_from_crash", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("termsofuse.bypassNotification", true);
user_pref("toolkit.startup.max_resumed_crashes", -1);
// Nothing pops up over the page.
user_pref("browser.newtabpage.activity-stream.asrouter.userprefs.cfr.addons", false);
user_pref("browser.newtabpage.activity-stream.asrouter.userprefs.cfr.features", false);
user_pref("browser.translations.automaticallyPopup", false);
user_pref("extensions.formautofill.addresses.capture.enabled", false);
user_pref("identity.fxaccounts.toolbar.enabled", false);
user_pref("signon.rememberSignons", false);
// A profile that is made for one task has no use for background traffic.
user_pref("app.normandy.enabled", false);
user_pref("browser.region.update.enabled", false);
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("extensions.update.enabled", false);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
