package element

// clicksQuery is how maskoverlay asks whether a masktrack upstream acts on clicks.
const clicksQuery = "masktrack-navigation"
