"""The yardstick for the app's speed: a Streamlit page with one chart and one table, and no work behind them."""

import gc

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

gc.freeze()  # as the app does, so that the yardstick is not the slower for garbage collection
seed = st.radio("Choice", range(10), horizontal=True)
frame = pd.DataFrame(np.random.default_rng(seed).random((10, 4)), columns=list("abcd"))
st.plotly_chart(go.Figure(go.Bar(y=frame["a"])))
st.dataframe(frame)
