mod standard_apps;
