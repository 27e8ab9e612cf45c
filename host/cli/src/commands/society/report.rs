pub use soundstage_plot::figure;
